// The Design tab: the layers of the scene, and a form for the one that is picked.
import { el, icon } from "../lib/dom.js";
import { ask, button, empty, field } from "../lib/ui.js";
import { MAIN_FILE, inside } from "./draft.js";
import { chooseFiles } from "./files.js";
import { Forms } from "./form.js";
import { isInEagerBox, redraw } from "./inputs.js";
import { inWords, isGroup, member } from "./values.js";

/** @typedef {import("../show.js").Editor} Editor */
/** @typedef {import("./draft.js").Place} Place */

/**
 * What a layer is called, and what kind it is.
 * @param {import("./draft.js").Draft} draft
 * @param {unknown} layer
 */
function describe(draft, layer) {
  const sprite = member(layer, "sprite");
  const named = typeof sprite === "string" && draft.named("sprites").get(sprite);
  const looks = named ? draft.get(named) : sprite;
  const first = (/** @type {unknown} */ value) =>
    value === undefined ? "" : `${[value].flat(2)[0] ?? ""}`;
  const words = first(member(looks, "text"));
  const file = first(
    isGroup(sprite) ? (member(sprite, "file") ?? member(sprite, "files")) : sprite,
  );
  const picture = file.replace(/^.*\/|\.\w+$/g, "");
  const kind =
    inWords(first(member(layer, "type"))) ||
    (member(layer, "each") && "Table") ||
    (words && "Words") ||
    (member(looks, "box") && "Panel") ||
    (member(looks, "qr") && "QR code") ||
    (sprite ? "Picture" : "Actor");
  return {
    kind,
    title:
      inWords(first(member(layer, "name"))) ||
      words ||
      inWords(picture || first(member(layer, "actor"))) ||
      kind,
  };
}

/**
 * Puts a new layer at the front of the scene, and picks it.
 * @param {Editor} editor
 * @param {unknown} sprite
 */
export async function addLayer({ draft, stage }, sprite) {
  const scene = draft.named("scenes").get(stage.scene);
  if (!scene) throw new Error("Mend the mistake in the text first.");
  const layers = draft.key(scene, "layers");
  await draft.append(layers, { sprite, at: stage.size.map((side) => Math.round(side / 2)) });
  stage.select([draft.get(layers)].flat().length - 1);
}

/** @param {Editor} editor */
function drawAdders(editor) {
  const [width, height] = editor.stage.size;
  const unit = Math.round(Math.min(width, height) / 12);
  /** @type {(label: string, action: () => unknown) => HTMLElement} */
  const adder = (label, action) =>
    button([icon("plus"), label], action, { "aria-label": `Add ${label.toLowerCase()}` });
  return el(
    "div",
    { class: "adders" },
    adder("Words", () =>
      addLayer(editor, { text: "Your words", font: `Sans Bold ${unit}`, outline: "black" }),
    ),
    adder("Picture", () => chooseFiles(editor, true)),
    adder("Panel", () =>
      addLayer(editor, { box: "#0b6670", size: [5 * unit, 2 * unit], radius: 24 }),
    ),
    adder("QR code", () => addLayer(editor, { qr: "https://example.com", size: 3 * unit })),
  );
}

/** @param {Editor} editor */
async function addScene({ draft, stage }) {
  const name = el("input", { required: true, autocapitalize: "off" });
  const typed = () => name.value.trim().replace(/\s+/g, "_");
  const action = () => {
    if (draft.named("scenes").has(typed())) throw new Error("There is a scene of that name.");
    const scenes = draft.key({ file: MAIN_FILE, path: [] }, "scenes");
    return draft.set(inside(scenes, typed()), { background: "#123" });
  };
  const hint = "To reach it, give something the action: scene NAME";
  if (await ask({ title: "Add a scene", verb: "Add", action }, field("Name", name, hint)))
    stage.go(typed());
}

/**
 * @param {Editor} editor
 * @param {Forms} forms
 * @param {Place} scene
 */
function drawScene(editor, forms, scene) {
  const { draft, stage } = editor;
  const rows = draft.layers(stage.scene).map((place, index) => {
    const { title, kind } = describe(draft, draft.get(place));
    const attributes = { "aria-label": title, "data-key": "layer" };
    const row = button(
      [el("span", {}, title), el("small", {}, kind)],
      () => stage.select(index),
      attributes,
    );
    return el("li", {}, row);
  });
  const top = { file: MAIN_FILE, path: [] };
  return [
    drawAdders(editor),
    rows.length > 0
      ? el("ul", { class: "layers", "aria-label": "Layers, front first" }, rows.reverse())
      : empty("This scene is empty", "Add words or a picture."),
    forms.section("This scene", scene, false, () => [
      ...forms.group("scene", scene),
      draft.named("scenes").size > 1 && button("Remove this scene", () => draft.set(scene, null)),
    ]),
    forms.section("The whole show", top, false, () => [
      button([icon("plus"), "Add a scene"], () => addScene(editor)),
      ...forms.group("top", top),
    ]),
  ];
}

/**
 * @param {Editor} editor
 * @param {Forms} forms
 * @param {Place} place
 */
function drawLayer({ draft, stage }, forms, place) {
  const layer = draft.get(place);
  const index = Number(place.path.at(-1));
  const count = [draft.get({ ...place, path: place.path.slice(0, -1) })].flat().length;
  /** @type {(label: string, edit: object, next: number, disabled?: boolean) => HTMLElement} */
  const tool = (label, edit, next, disabled) =>
    button(
      label,
      async () => {
        await draft.edit(place.file, { path: place.path, ...edit });
        stage.select(next);
      },
      { disabled, "data-key": label },
    );
  const name =
    member(layer, "name") === undefined
      ? {}
      : { [`${draft.key(place, "name").path.at(-1)}`]: undefined };
  const actors = [...draft.named("actors")].filter(([actor]) =>
    [member(layer, "actor")].flat(2).includes(actor),
  );
  return [
    el(
      "div",
      { class: "row apart title" },
      el("h2", {}, describe(draft, layer).title),
      button("Done", () => stage.select(-1), { class: "quiet", "data-key": "layer" }),
    ),
    ...forms.group("layer", place),
    ...actors.map(([actor, at]) =>
      forms.section(`The actor ${actor}`, at, actors.length === 1, () => forms.group("actor", at)),
    ),
    el(
      "div",
      { class: "adders" },
      tool("Forward", { move: index + 1 }, stage.selected + 1, index === count - 1),
      tool("Backward", { move: index - 1 }, stage.selected - 1, index === 0),
      tool("Copy", { insert: { ...layer, ...name } }, stage.selected + 1),
      tool("Remove", { set: null }, -1),
    ),
  ];
}

/**
 * @param {Editor} editor
 * @returns {import("../show.js").Tab}
 */
export function designTab(editor) {
  const { draft, stage } = editor;
  const forms = new Forms(draft, editor.schema);
  const element = el("div", { class: "stack" });
  const draw = () => {
    const scene = draft.named("scenes").get(stage.scene);
    const layer = draft.layers(stage.scene)[stage.selected];
    const unread = [...draft.sources].find(([, { values }]) => !values)?.[0];
    if (unread || (!scene && draft.mistakes.length > 0)) {
      const mend = button("Open the text", () => editor.openText(unread ?? MAIN_FILE, 0));
      redraw(
        element,
        empty("The show has a mistake", "Mend it in the text, or undo the change.", el("br"), mend),
      );
    } else if (layer) redraw(element, drawLayer(editor, forms, layer));
    else redraw(element, scene ? drawScene(editor, forms, scene) : empty("Starting the draft…"));
  };
  element.addEventListener("refused", draw);
  return { element, update: () => isInEagerBox() || draw() };
}
