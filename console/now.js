// Now: the screen, what is wrong, the scenes and the volume.
import { ApiError, api, poll, request } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { button, card, empty, messageOf, notice, onChange, toast } from "./lib/ui.js";
import { span, titleOf } from "./lib/words.js";

/**
 * @typedef {object} Problem
 * @property {"error" | "warning"} level
 * @property {string} what
 * @property {string} cure
 * @property {string | null} detail
 * @property {string | null} page
 */

/**
 * @typedef {object} Status
 * @property {keyof typeof STATES} state
 * @property {Problem[]} problems
 * @property {string} [scene]
 * @property {string[]} [scenes]
 * @property {number} [volume]
 * @property {number} [uptime_seconds]
 */

const STATUS_MS = 1500;
const SCREEN_MS = 500;
const MAX_SCREEN_WIDTH = 1280;

const STATES = {
  playing: { name: "Playing", level: "good" },
  closed: { name: "Closed for now", level: "" },
  calibrating: { name: "Calibrating", level: "warning" },
  inviting: { name: "Showing a sign-in code", level: "warning" },
  error: { name: "No show to play", level: "error" },
  stopped: { name: "Stopped", level: "error" },
  unreachable: { name: "Not answering", level: "error" },
};

/** @param {Problem} problem */
function drawProblem({ level, what, cure, detail, page }) {
  return notice(
    level,
    el("strong", {}, what),
    el("p", {}, cure),
    detail && el("details", {}, el("summary", {}, "Details"), el("pre", {}, detail)),
    page && el("a", { class: "button", href: `#${page}` }, `Go to ${titleOf(page)}`),
  );
}

/** @param {AbortSignal} signal */
function liveScreen(signal) {
  const picture = el("img", { alt: "The kiosk's screen, as it is now" });
  const frame = el("div", { class: "screen" }, empty("Looking at the screen…"));
  const refresh = async () => {
    // A tall screen is limited by the window's height.
    const shape = picture.naturalWidth / picture.naturalHeight || Infinity;
    const room = Math.min(frame.clientWidth, shape * innerHeight);
    const width = Math.min(MAX_SCREEN_WIDTH, Math.round(room * devicePixelRatio));
    const response = await request("GET", `/api/screen?width=${width}`, undefined, { signal });
    const before = picture.src;
    picture.src = URL.createObjectURL(await response.blob());
    URL.revokeObjectURL(before);
    if (!picture.isConnected) fill(frame, picture);
  };
  const touchable = el("input", { type: "checkbox" });
  picture.onclick = ({ offsetX, offsetY }) => {
    if (!touchable.checked) return;
    const [x, y] = [offsetX / picture.clientWidth, offsetY / picture.clientHeight].map((share) =>
      Math.round(1000 * Math.min(1, Math.max(0, share))),
    );
    api("POST", "/api/tap", { x, y }).catch((error) => toast(messageOf(error), "error"));
  };
  const touch = el(
    "label",
    { class: "row touch" },
    touchable,
    el("span", {}, "Play by touching this picture"),
    el("small", {}, "Prizes won are real."),
  );
  signal.addEventListener("abort", () => URL.revokeObjectURL(picture.src));
  const start = () =>
    poll(signal, SCREEN_MS, refresh, (error) => fill(frame, empty("No picture", error.message)));
  return { frame, touch, start };
}

/** @param {() => Promise<void>} refresh */
function sceneCard(refresh) {
  const buttons = el("div", { class: "scenes" });
  const hint = el("p", { class: "muted" });
  /** @param {string} name */
  const go = async (name) => {
    await api("POST", "/api/scene", { name });
    await refresh();
  };
  const list = onChange((/** @type {string[]} */ names) => {
    fill(
      buttons,
      names.map((name) => button(titleOf(name), () => go(name), { value: name })),
    );
    fill(
      hint,
      names.length
        ? "The screen changes at once, even if somebody is playing."
        : "None, until a show plays.",
    );
  });
  /** @param {Status} status */
  const update = (status) => {
    list(status.scenes ?? []);
    for (const each of buttons.querySelectorAll("button"))
      each.setAttribute("aria-pressed", `${each.value === status.scene}`);
  };
  return { element: card("Scenes", buttons, hint), update };
}

function volumeCard() {
  const slider = el("input", { type: "range", max: 100, step: 5, "aria-label": "Volume" });
  const figure = el("output");
  let touchedAt = -Infinity;
  let sending = Promise.resolve();
  const label = () => fill(figure, slider.valueAsNumber ? `${slider.value}%` : "Off");
  slider.oninput = () => {
    touchedAt = performance.now();
    label();
  };
  // One after another, so that the last position is the one that holds.
  slider.onchange = () => {
    sending = sending
      .then(() => api("PUT", "/api/volume", { percent: slider.valueAsNumber }))
      .catch((error) => toast(messageOf(error), "error"));
  };
  /** @param {Status} status */
  const update = ({ volume }) => {
    slider.disabled = volume === undefined;
    if (performance.now() - touchedAt < 2 * STATUS_MS) return;
    slider.value = `${volume ?? 0}`;
    label();
  };
  return { element: card("Volume", el("div", { class: "volume" }, slider, figure)), update };
}

/**
 * @param {HTMLElement} view
 * @param {import("./main.js").Visit} visit
 */
export function open(view, { signal }) {
  const badge = el("span", { role: "status" });
  const problems = el("div", { class: "stack", role: "alert" });
  const health = el("p", { class: "muted" });
  const drawProblems = onChange((/** @type {Problem[]} */ all) =>
    fill(problems, all.map(drawProblem)),
  );
  const drawState = onChange((/** @type {Status["state"]} */ state) => {
    badge.className = `badge ${STATES[state].level}`;
    fill(badge, STATES[state].name);
  });
  /** @param {Status} status */
  const draw = (status) => {
    drawState(status.state);
    drawProblems(status.problems);
    const uptime = status.uptime_seconds;
    const verdict = status.problems.length ? "" : "All is well. ";
    fill(health, uptime !== undefined && `${verdict}Running for ${span(uptime)}.`);
    scenes.update(status);
    volume.update(status);
  };
  const refresh = async () => draw(await api("GET", "/api/status", undefined, { signal }));
  const reload = async () => {
    try {
      await api("POST", "/api/reload", undefined, { patience: 0 });
      toast("The kiosk has read the show's files again.");
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      toast("The show has a mistake, so it was not reloaded.", "error");
    }
    await refresh();
  };
  const screen = liveScreen(signal);
  const scenes = sceneCard(refresh);
  const volume = volumeCard();
  const foot = el(
    "div",
    { class: "row apart" },
    health,
    button("Reload the show", reload, { class: "quiet" }),
  );
  fill(
    view,
    el("div", { class: "row apart" }, el("h1", {}, "Now"), badge),
    el(
      "div",
      { class: "columns" },
      problems,
      el("div", { class: "live" }, screen.frame, foot, screen.touch),
      el("div", { class: "stack" }, scenes.element, volume.element),
    ),
  );
  screen.start();
  poll(signal, STATUS_MS, refresh, () => draw({ state: "unreachable", problems: [] }));
}
