// The frame: who is signed in, the navigation, and which page is open.
import { ApiError, api, connection, poll } from "./lib/api.js";
import { el, fill, icon, loadStyle } from "./lib/dom.js";
import { ask, button, empty, messageOf } from "./lib/ui.js";
import { choosePassword, signIn } from "./sign-in.js";

/**
 * @typedef {object} Session
 * @property {number} id
 * @property {string} name
 * @property {"manager" | "till"} role
 * @property {boolean} has_password
 * @property {string} kiosk
 */

/**
 * The page at #NAME is NAME.css and NAME.js, which exports `open(view, visit)`.
 * @typedef {object} Visit
 * @property {Session} session
 * @property {AbortSignal} signal  aborts when the page is left
 */

/** @type {{name: string, title: string, picture: import("./lib/dom.js").IconName}[]} */
const PAGES = [
  { name: "now", title: "Now", picture: "screen" },
  { name: "till", title: "Till", picture: "scan" },
  { name: "prizes", title: "Prizes", picture: "gift" },
  { name: "show", title: "Show", picture: "pencil" },
  { name: "settings", title: "Settings", picture: "sliders" },
];
const RETRY_MS = 3000;

const frame = /** @type {HTMLElement} */ (document.getElementById("frame"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @param {Session} session */
function pagesFor(session) {
  return PAGES.filter((page) => session.role === "manager" || page.name === "till");
}

/** @param {Session} session */
async function signOut(session) {
  const action = () => api("POST", "/api/sign-out");
  const warning = el("p", {}, "To get back in, this device will need a new link from a manager.");
  if (session.has_password) await action();
  else if (!(await ask({ title: "Sign out?", verb: "Sign out", action }, warning))) return;
  location.replace("/");
}

/** @param {Session} session */
function drawHeader(session) {
  const links = pagesFor(session).map(({ name, title, picture }) =>
    el("a", { href: `#${name}` }, icon(picture), title),
  );
  return el(
    "header",
    {},
    el(
      "div",
      { class: "brand" },
      el("img", { src: "/logo.svg", alt: "" }),
      el("b", {}, session.kiosk),
    ),
    links.length > 1 && el("nav", { "aria-label": "Pages" }, links),
    el("span", { class: "who" }, session.name),
    button([icon("leave"), "Sign out"], () => signOut(session), { class: "quiet" }),
  );
}

/**
 * @param {HTMLElement} view
 * @param {string} name
 * @param {Visit} visit
 */
async function openPage(view, name, visit) {
  try {
    const [page] = await Promise.all([import(`./${name}.js`), loadStyle(`/${name}.css`)]);
    if (!visit.signal.aborted) await page.open(view, visit);
  } catch (error) {
    if (visit.signal.aborted) return;
    const reason = error instanceof ApiError ? messageOf(error) : "It did not arrive whole.";
    if (!(error instanceof ApiError)) console.error(error);
    // A browser never asks again for a module that has failed, until it reloads.
    const retry = button("Try again", () => location.reload());
    fill(view, empty("This page could not be opened", reason, el("br"), retry));
  }
}

/** @param {Session} session */
function showPages(session) {
  const pages = pagesFor(session);
  const header = drawHeader(session);
  let view = el("main");
  let leaving = new AbortController();
  const follow = () => {
    const page = pages.find(({ name }) => location.hash.split("/")[0] === `#${name}`) ?? pages[0];
    if (view.id === page.name) return;
    leaving.abort();
    leaving = new AbortController();
    document.querySelectorAll("dialog").forEach((box) => box.close());
    document.title = `${page.title} · ${session.kiosk}`;
    for (const link of header.querySelectorAll("a"))
      link.setAttribute("aria-current", link.hash === `#${page.name}` ? "page" : "false");
    const next = el("main", { id: page.name, tabindex: -1, "aria-label": page.title });
    view.replaceWith(next);
    view = next;
    view.focus({ preventScroll: true });
    scrollTo(0, 0);
    openPage(view, page.name, { session, signal: leaving.signal });
  };
  frame.className = pages.length > 1 ? "with-nav" : "";
  fill(frame, header, view);
  addEventListener("hashchange", follow);
  follow();
}

/** @returns {Promise<Session>} */
async function findSession() {
  for (;;) {
    try {
      return await api("GET", "/api/session");
    } catch (error) {
      if (error instanceof ApiError && error.status === 401)
        return signIn(frame, error.answer.has_manager);
      fill(frame, empty("Waiting for the kiosk", messageOf(error)));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

async function start() {
  connection.addEventListener("offline", () => (offline.hidden = false));
  connection.addEventListener("online", () => (offline.hidden = true));
  let session = await findSession();
  if (session.role === "manager" && !session.has_password)
    session = await choosePassword(frame, session);
  history.replaceState(null, "", `/${location.hash}`);
  connection.addEventListener("signed-out", () => location.reload(), { once: true });
  showPages(session);
  // Takes the warning down again on a page that asks the kiosk nothing by itself.
  poll(
    new AbortController().signal,
    RETRY_MS,
    async () => offline.hidden || api("GET", "/api/session"),
  );
}

start();
