// The Show page: the draft playing, beside the tabs that change it.
import { api, poll } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { button, notice } from "./lib/ui.js";
import { addLayer, designTab } from "./show/design.js";
import { Draft, PATIENT, locate } from "./show/draft.js";
import { addFiles, filesTab } from "./show/files.js";
import { attempt, isInEagerBox, redraw, unsavedBox } from "./show/inputs.js";
import { drawConflicts, publish, versionsTab } from "./show/publishing.js";
import { Stage } from "./show/stage.js";
import { tablesTab } from "./show/tables.js";
import { chooseTemplate } from "./show/templates.js";
import { TextTab } from "./show/text.js";

/**
 * What the tabs share.
 * @typedef {object} Editor
 * @property {Draft} draft
 * @property {Stage} stage
 * @property {import("./show/form.js").Schema} schema
 * @property {HTMLElement} progress  where uploads show
 * @property {HTMLInputElement} chooser
 * @property {(path: string, line: number) => void} openText
 * @property {(sprite: unknown) => Promise<void>} addLayer
 */
/** @typedef {{element: HTMLElement, update: () => unknown}} Tab */

const REFRESH_MS = 2000;
const MAX_MISTAKES_SHOWN = 4;

/** @param {Editor} editor */
function drawHeading(editor) {
  const { draft } = editor;
  const { changed, conflicts, can_undo: canUndo, can_redo: canRedo } = draft.state;
  /** @type {(label: string, action: () => unknown, enabled: boolean, style?: string) => HTMLElement} */
  const tool = (label, action, enabled, style) =>
    button(label, action, { disabled: !enabled, class: style, "data-key": label });
  return [
    el(
      "div",
      { class: "row" },
      el("h1", {}, "Show"),
      changed.length > 0
        ? el("span", { class: "badge warning" }, "Not published yet")
        : el("span", { class: "badge good" }, "Same as the screen"),
    ),
    el(
      "div",
      { class: "row tools" },
      tool("Templates", () => chooseTemplate(editor), true),
      tool("Undo", () => draft.act("undo"), canUndo),
      tool("Redo", () => draft.act("redo"), canRedo),
      tool(
        "Publish",
        () => publish(draft),
        changed.length > 0 && conflicts.length === 0,
        "primary",
      ),
    ),
  ];
}

/** @param {Editor} editor */
function drawMistakes({ draft, openText }) {
  const { mistakes } = draft;
  const lines = mistakes.slice(0, MAX_MISTAKES_SHOWN).map((mistake) => {
    const { file, line, words } = locate(mistake);
    // Uploads are sorted into folders, which whoever types a file's name cannot know.
    const elsewhere = draft.pathOf(/([^/]+): No such file/.exec(words)?.[1] ?? "");
    return el(
      "p",
      {},
      file && button(`${file}, line ${line}`, () => openText(file, line), { class: "link" }),
      words,
      elsewhere && `. Write ${elsewhere}`,
    );
  });
  const count = mistakes.length === 1 ? "A mistake" : `${mistakes.length} mistakes`;
  return (
    mistakes.length > 0 &&
    notice("error", el("b", {}, `${count} to mend before publishing`), ...lines)
  );
}

/**
 * Runs `draw` soon, but never between a press and its click, which would then be lost.
 * @param {() => void} draw
 * @param {AbortSignal} signal
 */
function betweenClicks(draw, signal) {
  let [isPressed, isDue] = [false, false];
  const run = () => {
    isDue = isPressed;
    if (!isDue) draw();
  };
  const lift = () =>
    setTimeout(() => {
      isPressed = false;
      if (isDue) run();
    });
  const press = (/** @type {Event} */ { target }) =>
    (isPressed = target instanceof Element && !target.closest("select"));
  addEventListener("pointerdown", press, { signal, capture: true });
  for (const name of ["pointerup", "pointercancel", "contextmenu"])
    addEventListener(name, lift, { signal });
  return run;
}

/**
 * @param {Editor} editor
 * @param {HTMLElement} view
 */
function acceptDrops(editor, view) {
  view.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    view.classList.add("dropping");
  };
  view.ondragleave = () => view.classList.remove("dropping");
  view.addEventListener(
    "drop",
    (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      view.classList.remove("dropping");
      if (files.length === 0) return;
      event.preventDefault();
      event.stopPropagation();
      addFiles(editor, files, editor.stage.element.contains(/** @type {Node} */ (event.target)));
    },
    { capture: true },
  );
}

/**
 * @param {HTMLElement} view
 * @param {import("./main.js").Visit} visit
 */
export async function open(view, { signal }) {
  const [state, schema] = await Promise.all([
    api("GET", "/api/show", undefined, PATIENT),
    api("GET", "/api/show/schema"),
  ]);
  const draft = new Draft(state);
  await draft.adopt(state);
  const stage = new Stage(draft);
  const [heading, conflicts] = [
    el("div", { class: "row apart" }),
    el("div", { class: "stack notices" }),
  ];
  const [mistakes, bar, panel] = [
    el("div", { role: "alert" }),
    el("div", { class: "tabs" }),
    el("div"),
  ];
  let current = "Design";
  const turnTo = (/** @type {string} */ name) => {
    current = name;
    draw();
  };
  /** @type {Editor} */
  const editor = {
    draft,
    stage,
    schema,
    progress: el("div", { class: "stack notices" }),
    chooser: el("input", { type: "file", multiple: true, hidden: true }),
    addLayer: (sprite) => addLayer(editor, sprite),
    openText: (path, line) => {
      text.aim(path, line);
      turnTo("Text");
    },
  };
  const text = new TextTab(editor);
  /** @type {Record<string, Tab>} */
  const tabs = {
    Design: designTab(editor),
    Tables: tablesTab(editor),
    Files: filesTab(editor),
    Text: text,
    Versions: versionsTab(editor),
  };
  const draw = betweenClicks(() => {
    redraw(heading, drawHeading(editor));
    fill(conflicts, drawConflicts(draft));
    fill(mistakes, drawMistakes(editor));
    redraw(
      bar,
      Object.keys(tabs).map((name) =>
        button(name, () => turnTo(name), {
          "aria-current": `${name === current}`,
          "data-key": name,
        }),
      ),
    );
    if (panel.firstChild !== tabs[current].element) fill(panel, tabs[current].element);
    attempt(() => tabs[current].update());
  }, signal);

  const warnOfLoss = (/** @type {Event} */ event) => {
    if (text.isUnsaved || editor.progress.hasChildNodes()) event.preventDefault();
  };
  draft.isHeld = () =>
    isInEagerBox() ||
    Boolean(unsavedBox() || stage.isDragging || document.querySelector("dialog[open]"));
  draft.addEventListener("change", draw);
  draft.addEventListener("mistakes", draw);
  stage.addEventListener("select", () => (stage.selected < 0 ? draw() : turnTo("Design")));
  addEventListener("beforeunload", warnOfLoss, { signal });
  acceptDrops(editor, view);
  view.classList.add("wide");
  fill(
    view,
    heading,
    conflicts,
    editor.progress,
    editor.chooser,
    el(
      "div",
      { class: "bench" },
      el("div", { class: "stack watch" }, stage.element, mistakes),
      el("section", { class: "card", "aria-label": "Change the show" }, bar, panel),
    ),
  );
  draw();
  stage.play(signal);
  poll(signal, REFRESH_MS, () => draft.refresh());
}
