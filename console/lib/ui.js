// The parts that every page is made of.
import { el, fill, icon } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const TOAST_MS = 5000;
const SAVING_MS = 60000;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : `${error}`;
}

/**
 * A few words that go away by themselves.
 * @param {string} text
 * @param {"good" | "error"} level
 */
export function toast(text, level = "good") {
  const picture = icon(level === "good" ? "tick" : "warning");
  const note = el("p", { class: `toast ${level}` }, picture, text);
  document.getElementById("toasts")?.replaceChildren(note);
  setTimeout(() => note.remove(), level === "good" ? TOAST_MS : 2 * TOAST_MS);
}

/**
 * Puts it among the browser's downloads.
 * @param {Blob} content
 * @param {string} name
 */
export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/**
 * A message that stays.
 * @param {"good" | "warning" | "error"} level
 * @param {...Child} children
 */
export function notice(level, ...children) {
  const picture = icon(level === "good" ? "tick" : "warning");
  return el("div", { class: `notice ${level}` }, picture, el("div", {}, children));
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return el("section", { class: "card", "aria-label": title }, el("h2", {}, title), ...children);
}

/**
 * Stands where there is nothing to list.
 * @param {string} title
 * @param {...Child} children
 */
export function empty(title, ...children) {
  return el("div", { class: "empty" }, el("strong", {}, title), el("p", {}, children));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const small = hint && el("small", {}, hint);
  return el("label", { class: "field" }, el("span", {}, label), control, small);
}

/**
 * Runs `action` unless `element` is still busy. Unlike `disabled`, this keeps the keyboard's focus.
 * @param {Element} element
 * @param {() => unknown} action
 * @param {(message: string) => void} onFailure
 */
async function whileBusy(element, action, onFailure) {
  if (element.hasAttribute("aria-busy")) return;
  element.setAttribute("aria-busy", "true");
  try {
    await action();
  } catch (error) {
    onFailure(messageOf(error));
  } finally {
    element.removeAttribute("aria-busy");
  }
}

/**
 * A button that cannot be pressed again until `action` has ended, and that tells of its failure.
 * @param {Child | Child[]} label
 * @param {() => unknown} action
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function button(label, action, attributes) {
  const element = el("button", { type: "button", ...attributes }, label);
  element.onclick = () => whileBusy(element, action, (message) => toast(message, "error"));
  return element;
}

/**
 * The same for a form. Its failure stays in view, above the last child, which has the buttons.
 * @param {() => unknown} action
 * @param {...Child} children
 */
export function form(action, ...children) {
  const failure = el("div", { role: "alert" });
  const element = el("form", { class: "stack" }, children.slice(0, -1), failure, children.at(-1));
  element.onsubmit = (event) => {
    event.preventDefault();
    fill(failure);
    whileBusy(element, action, (message) => fill(failure, notice("error", message)));
  };
  return element;
}

/**
 * Opens a dialog, which is gone once it is closed.
 * @param {string} title
 * @param {...Child} children
 */
export function dialog(title, ...children) {
  const element = el("dialog", { "aria-label": title }, el("h2", {}, title), children);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A form in a dialog, which stays open if `action` fails.
 * @param {{title: string, verb: string, danger?: boolean, action?: () => unknown}} question
 * @param {...Child} children
 * @returns {Promise<boolean>} whether it was done
 */
export function ask({ title, verb, danger, action }, ...children) {
  const buttons = el(
    "div",
    { class: "row end" },
    button("Cancel", () => box.close()),
    el("button", { class: danger ? "danger" : "primary" }, verb),
  );
  const submit = async () => {
    await action?.();
    box.close("done");
  };
  const box = dialog(title, form(submit, ...children, buttons));
  return new Promise((resolve) => {
    box.addEventListener("close", () => resolve(box.returnValue === "done"));
  });
}

/**
 * Calls `draw` only when its value has changed, so that focus and open details last.
 * @template T
 * @param {(value: T) => void} draw
 * @returns {(value: T) => void}
 */
export function onChange(draw) {
  let last = "";
  return (value) => {
    const text = JSON.stringify([value]);
    if (text !== last) draw(value);
    last = text;
  };
}
