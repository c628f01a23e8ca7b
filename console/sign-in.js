// What comes before the pages: signing in, and a new manager's password.
import { api } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { field, form, notice } from "./lib/ui.js";

/** @typedef {import("./main.js").Session} Session */

/**
 * @param {HTMLElement} frame
 * @param {string} title
 * @param {...import("./lib/dom.js").Child} children
 */
function draw(frame, title, ...children) {
  const logo = el("img", { src: "/logo.svg", alt: "" });
  fill(frame, el("main", { class: "door card" }, logo, el("h1", {}, title), children));
  frame.querySelector("input")?.focus();
}

/** @param {string} value */
export function nameInput(value) {
  return el("input", { value, required: true, autocomplete: "username", autocapitalize: "words" });
}

export function currentPasswordInput() {
  return el("input", { type: "password", required: true, autocomplete: "current-password" });
}

/** A new password, with a way to see it, since a slip of the thumb would lock its owner out. */
export function newPassword(label = "Password") {
  const limits = { required: true, minlength: 8, maxlength: 100 };
  const input = el("input", { type: "password", autocomplete: "new-password", ...limits });
  const reveal = el("input", { type: "checkbox" });
  reveal.onchange = () => (input.type = reveal.checked ? "text" : "password");
  const fields = [
    field(label, input, "At least 8 characters. A few words make a good one."),
    el("label", { class: "row" }, reveal, "Show the password"),
  ];
  return { input, fields };
}

/**
 * @param {HTMLElement} frame
 * @param {boolean} hasManager
 * @returns {Promise<Session>}
 */
export function signIn(frame, hasManager) {
  const usedLink =
    new URLSearchParams(location.search).get("link") === "used" &&
    notice("warning", "That link has been used, or is too old. Each works once: get a new one.");
  const command = el("code", {}, "sudo diorama console invite");
  return new Promise((resolve) => {
    if (!hasManager) {
      const help = "This kiosk has no manager yet. To become one, scan the QR code on its screen.";
      const other = el(
        "p",
        { class: "muted" },
        "No code there? On the kiosk, ",
        command,
        " gives a link.",
      );
      draw(frame, "Welcome to Diorama", usedLink, el("p", {}, help), other);
      return;
    }
    const name = nameInput("");
    const password = currentPasswordInput();
    const submit = async () =>
      resolve(await api("POST", "/api/sign-in", { name: name.value, password: password.value }));
    const send = el("button", { class: "primary" }, "Sign in");
    draw(
      frame,
      "Sign in",
      usedLink,
      form(submit, field("Name", name), field("Password", password), send),
      el("p", { class: "muted" }, "At a till? Ask a manager for a QR code: you need no password."),
      el(
        "details",
        { class: "muted" },
        el("summary", {}, "Forgotten your password?"),
        el("p", {}, "Another manager can invite you again. So can ", command, " on the kiosk."),
      ),
    );
  });
}

/**
 * @param {HTMLElement} frame
 * @param {Session} session
 * @returns {Promise<Session>}
 */
export function choosePassword(frame, session) {
  const name = nameInput(session.name);
  const password = newPassword();
  return new Promise((resolve) => {
    const submit = async () =>
      resolve(
        await api("PUT", "/api/account", { name: name.value, password: password.input.value }),
      );
    const send = el("button", { class: "primary" }, "Save and continue");
    draw(
      frame,
      `You now manage ${session.kiosk}`,
      el("p", { class: "muted" }, "Choose a name and a password, to sign in from any device."),
      form(submit, field("Name", name), ...password.fields, send),
    );
    name.select();
  });
}
