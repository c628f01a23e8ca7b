// Publishing, conflicts with the kiosk's own files, and the Versions tab.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { ask, button, empty, field, notice, toast } from "../lib/ui.js";
import { PATIENT, address } from "./draft.js";
import { redraw } from "./inputs.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {{number: number, time: number, who: string | null, note: string, revision: string}} Version */

const MAX_LISTED = 8;
const MAX_NAMED = 4;

/** @param {import("./draft.js").State} state */
function announce({ daemon }) {
  if (daemon === null) toast("Published. It will play when Diorama is running again.");
  else
    toast(
      daemon?.includes("round")
        ? "Published. It starts when the visitor's round ends."
        : "Published. It is on the screen now.",
    );
}

/** @param {Draft} draft */
export async function publish(draft) {
  // After anything that is still being saved.
  const { changed } = await draft.change(async () => draft.state);
  const note = el("input", { maxlength: 200 });
  const kept = changed.filter(({ id }) => id).map(({ path }) => path);
  const removed = changed.filter(({ id }) => !id).map(({ path }) => path);
  /** @type {(title: string, paths: string[]) => HTMLElement | false} */
  const list = (title, paths) =>
    paths.length > 0 &&
    el(
      "p",
      {},
      el("b", {}, `${title}: `),
      paths.slice(0, MAX_NAMED).join(", "),
      paths.length > MAX_NAMED && ` and ${paths.length - MAX_NAMED} more`,
    );
  // The show and its tables, which are at the top, before their art.
  kept.sort((a, b) => a.split("/").length - b.split("/").length);
  const action = async () => announce(await draft.act("publish", { note: note.value }));
  await ask(
    { title: "Publish to the screen?", verb: "Publish", action },
    list("New or changed", kept),
    list("Removed", removed),
    el("p", { class: "muted" }, "The show that is playing now stays under Versions."),
    field("Note", note, "Optional. It helps you find this version again."),
  );
}

/** @param {Draft} draft */
export function drawConflicts(draft) {
  return draft.state.conflicts.slice(0, MAX_LISTED).map(({ path, id }) => {
    const settle = (/** @type {boolean} */ keep) => () =>
      draft.change(() => api("POST", address("settle", path), { id, keep_draft: keep }, PATIENT));
    return notice(
      "warning",
      el("b", {}, `${path} has been changed both on the kiosk and in this draft.`),
      "Choose which to keep before you publish.",
      el(
        "div",
        { class: "row" },
        button("Keep the draft's", settle(true)),
        button("Take the kiosk's", settle(false)),
      ),
    );
  });
}

/**
 * @param {import("../show.js").Editor} editor
 * @param {Version} version
 * @param {boolean} isLive
 */
function drawVersion({ draft, stage }, { number, time, who, note }, isLive) {
  const restore = async () => {
    const words = el(
      "p",
      {},
      "Your draft has changes that are not published. Undo brings them back.",
    );
    if (
      draft.state.changed.length &&
      !(await ask({ title: "Replace the draft too?", verb: "Bring back" }, words))
    )
      return;
    announce(await draft.act("restore", { number }));
    stage.go("");
  };
  const when = new Date(time * 1000).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("b", {}, note || `Version ${number}`),
      el("small", {}, [note && `Version ${number}`, when, who].filter(Boolean).join(" · ")),
    ),
    isLive
      ? el("span", { class: "badge good" }, "On the screen")
      : button("Bring back", restore, { "aria-label": `Bring back version ${number}` }),
  );
}

/**
 * @param {import("../show.js").Editor} editor
 * @returns {import("../show.js").Tab}
 */
export function versionsTab(editor) {
  const { draft } = editor;
  const element = el("div", { class: "stack" });
  const update = async () => {
    /** @type {{versions: Version[]}} */
    const { versions } = await api("GET", "/api/show/versions", undefined, PATIENT);
    const live = versions.find(({ revision }) => revision === draft.state.live_content);
    redraw(
      element,
      draft.state.changed.length > 0 &&
        button("Discard the draft's changes", () => draft.act("discard")),
      versions.length > 0
        ? el(
            "ul",
            { class: "files" },
            versions.map((version) => drawVersion(editor, version, version === live)),
          )
        : empty("No earlier versions yet", "Each time you publish, the show before is kept here."),
    );
  };
  return { element, update };
}
