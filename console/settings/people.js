// Who may use the console.
import { api, poll } from "../lib/api.js";
import { el, fill, icon } from "../lib/dom.js";
import { ask, button, card, dialog, field, notice, onChange, toast } from "../lib/ui.js";
import { span } from "../lib/words.js";
import { currentPasswordInput, nameInput, newPassword } from "../sign-in.js";

/** @typedef {import("../main.js").Session} Session */
/** @typedef {{id: number, name: string, role: Session["role"], seen_at: number | null}} Person */

const REFRESH_MS = 2000;
const HOUR = 3600;

const ROLES = {
  till: {
    title: "Till",
    example: "Front till",
    powers: "A till can check and redeem codes, and nothing else.",
  },
  manager: {
    title: "Manager",
    example: "Their name",
    powers: "A manager can do all that you can.",
  },
};

/**
 * @param {string} name
 * @param {{link: string, qr: string, seconds: number}} invitation
 */
function showInvitation(name, { link, qr, seconds }) {
  const copy = button("Copy the link", async () => {
    await navigator.clipboard.writeText(link);
    fill(copy, icon("tick"), "Copied");
  });
  const box = dialog(
    `Scan this with the phone for “${name}”`,
    el("img", { class: "invitation", src: qr, alt: "The link as a QR code" }),
    el(
      "p",
      {},
      `It works once, within ${span(seconds)}. The phone must be on the kiosk's network.`,
    ),
    el(
      "p",
      { class: "muted" },
      "Its browser will warn about the kiosk's certificate: choose to go on.",
    ),
    el("code", { class: "muted" }, link),
    el(
      "div",
      { class: "row end" },
      copy,
      button("Done", () => box.close(), { class: "primary" }),
    ),
  );
}

/** @param {Session["role"]} role */
async function invite(role) {
  const name = el("input", { required: true, placeholder: ROLES[role].example });
  let invitation = { link: "", qr: "", seconds: 0 };
  const action = async () =>
    (invitation = await api("POST", "/api/invitations", { role, name: name.value }));
  const question = { title: `Add a ${role}`, verb: "Show the QR code", action };
  if (await ask(question, field("Name", name, ROLES[role].powers)))
    showInvitation(name.value, invitation);
}

/** @param {Session} session */
async function changePassword(session) {
  const [name, old, password] = [
    nameInput(session.name),
    currentPasswordInput(),
    newPassword("New password"),
  ];
  const action = async () => {
    const account = { name: name.value, old_password: old.value, password: password.input.value };
    Object.assign(session, await api("PUT", "/api/account", account));
    fill(/** @type {Element} */ (document.querySelector(".who")), session.name);
    toast("Saved. Your other devices are signed out.");
  };
  const fields = [field("Name", name), field("Present password", old), ...password.fields];
  await ask({ title: "Your name and password", verb: "Save", action }, ...fields);
}

/** @param {number | null} seenAt  to the hour */
function describeVisit(seenAt) {
  if (!seenAt) return "not seen yet";
  const ago = Date.now() / 1000 - seenAt;
  return ago < 2 * HOUR ? "here recently" : `last here ${span(ago)} ago`;
}

/** @param {import("../main.js").Visit} visit */
export function peopleCard({ session, signal }) {
  const list = el("ul", { class: "people" });
  /** @param {Person} person */
  const revoke = ({ id, name }) => {
    const action = async () => draw((await api("DELETE", `/api/people/${id}`)).people);
    const warning = el("p", {}, "They are signed out at once, and need a new link to come back.");
    return ask({ title: `Remove “${name}”?`, verb: "Remove", danger: true, action }, warning);
  };
  /** @param {Person} person */
  const drawPerson = (person) => {
    const isSelf = person.id === session.id;
    const about = `${ROLES[person.role].title}, ${isSelf ? "you" : describeVisit(person.seen_at)}`;
    return el(
      "li",
      {},
      el("div", {}, el("b", {}, person.name), el("small", {}, about)),
      isSelf
        ? button("Change password", () => changePassword(session), { class: "quiet" })
        : button("Remove", () => revoke(person), {
            class: "quiet",
            "aria-label": `Remove ${person.name}`,
          }),
    );
  };
  /** @type {(people: Person[] | string) => void} */
  const draw = onChange((people) =>
    fill(
      list,
      typeof people === "string" ? el("li", {}, notice("error", people)) : people.map(drawPerson),
    ),
  );
  const refresh = async () => draw((await api("GET", "/api/people", undefined, { signal })).people);
  poll(signal, REFRESH_MS, refresh, (error) => draw(error.message));
  return card(
    "People",
    list,
    el(
      "div",
      { class: "row" },
      button("Add a till", () => invite("till")),
      button("Add a manager", () => invite("manager")),
    ),
  );
}
