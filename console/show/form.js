// Forms for any part of a show, made from `diorama schema`.
import { el, icon } from "../lib/dom.js";
import { ask, button, field } from "../lib/ui.js";
import { inside } from "./draft.js";
import { attempt, textBox } from "./inputs.js";
import { inWords, isGroup, member, read, readNumber, write } from "./values.js";

/** @typedef {import("./draft.js").Place} Place */
/** @typedef {import("../lib/dom.js").Child} Child */
/**
 * @typedef {object} Key
 * @property {string} name
 * @property {string} type
 * @property {string} help
 * @property {string} [many]
 * @property {string} [group]
 * @property {string} [refers]
 * @property {string} [unit]
 * @property {string} [default]
 * @property {string} [otherwise]
 * @property {string[]} [words]
 * @property {string[]} [only]
 */
/** @typedef {{groups: Record<string, {also?: string, variants?: string[], keys: Key[]}>}} Schema */

/** @type {Record<string, string>} */
const LABELS = {
  at: "Place",
  sprite: "Looks",
  text: "Words",
  color: "Colour",
  box: "Colour",
  qr: "QR code of",
  each: "One for each row of",
  dx: "Shift across",
  dy: "Shift down",
  alpha: "Opacity",
  fps: "Frames a second",
  valign: "Align up and down",
  hp: "Hit points",
  on_tap: "When tapped",
  on_enter: "At the start",
  on_end: "At the end",
  on_idle: "When nobody plays",
  hit: "Touch area",
};
/** @type {Record<string, string>} For the keys that everybody meets first. */
const HINTS = {
  text: "A name in braces, such as {score}, shows its value",
  at: "Across and down, in pixels from the top left",
  size: "Width and height, in pixels. For a picture, 0 keeps its shape",
  on_tap: "One action a line, such as: scene NAME, add score 1, play SOUND",
};
/** @type {Record<string, string[]>} Offered even when the file does not give them. */
const USUAL = {
  layer: ["at", "on_tap"],
  scene: ["background", "duration", "on_tap"],
  top: ["start", "stage"],
  sprite: ["font", "color", "size"],
  motion: ["type"],
  stage: ["size"],
  part: ["sprite", "at"],
};
/** @type {Record<string, string[]>} */
const PARTS = {
  point: ["across", "down"],
  size: ["width", "height"],
  range: ["from", "to"],
  box: ["left", "top", "width", "height"],
};
const FIRST = ["sprite", "actor", "at"];
/** The list of layers and the Settings page look after these. */
const ELSEWHERE = ["layers", "scenes", "overlay", "hours", "display", "touch", "sound"];

/** @param {string} text  in Markdown */
function plain(text) {
  return text.replace(/\[(.*?)\]\(.*?\)/g, "$1").replaceAll("`", "");
}

/** @param {string} color  any that CSS knows */
function asHex(color) {
  const context = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));
  context.fillStyle = /^#\w{8}$/.test(color) ? color.slice(0, 7) : color;
  return `${context.fillStyle}`.startsWith("#") ? `${context.fillStyle}` : "#000000";
}

export class Forms {
  /** @type {Map<string, boolean>} */
  #opened = new Map();

  /**
   * @param {import("./draft.js").Draft} draft
   * @param {Schema} schema
   */
  constructor(draft, schema) {
    this.draft = draft;
    this.schema = schema;
  }

  /**
   * @param {string} name
   * @param {unknown} value
   * @returns {Key[]} those that such a group can have
   */
  #keysOf(name, value) {
    const { also, variants = [], keys } = this.schema.groups[name];
    const variant = keys.some((key) => key.name === "type")
      ? `${member(value, "type") ?? variants[0]}`.toLowerCase()
      : variants.find((each) => member(value, each) !== undefined);
    const own = keys.filter((key) =>
      variants.includes(key.name)
        ? key.name === variant
        : !key.only || key.only.includes(variant ?? ""),
    );
    const further = also ? this.#keysOf(also, value) : [];
    return [...own, ...further.filter((key) => !own.some((other) => other.name === key.name))];
  }

  /**
   * @param {string} name  of a group of the schema
   * @param {Place} place
   * @returns {Child[]}
   */
  group(name, place) {
    const value = this.draft.get(place);
    const rank = (/** @type {Key} */ key) => FIRST.indexOf(key.name) + 1 || FIRST.length + 1;
    const keys = this.#keysOf(name, value)
      .filter((key) => !ELSEWHERE.includes(key.name))
      .sort((a, b) => rank(a) - rank(b));
    const isShown = (/** @type {Key} */ key) =>
      keys.length < 5 || member(value, key.name) !== undefined || USUAL[name]?.includes(key.name);
    const draw = (/** @type {Key} */ key) =>
      this.#field(
        key,
        name === "top" && !key.many ? this.draft.top(key.name) : this.draft.key(place, key.name),
      );
    const more = keys.filter((key) => !isShown(key));
    return [
      ...keys.filter(isShown).map(draw),
      more.length > 0 &&
        this.section(
          name === "sprite" ? "More about its looks" : "More settings",
          inside(place, "+"),
          false,
          () => more.map(draw),
        ),
    ];
  }

  /**
   * Its contents are made only while it is open, as groups nest without end.
   * @param {string} title
   * @param {Place} place
   * @param {boolean} startsOpen
   * @param {() => Child[]} contents
   */
  section(title, place, startsOpen, contents) {
    const key = JSON.stringify(place);
    const open = this.#opened.get(key) ?? startsOpen;
    const body = () => el("div", { class: "stack" }, contents());
    const summary = el("summary", { "data-key": `${key} section` }, title);
    const details = el("details", { open }, summary, open && body());
    details.ontoggle = () => {
      this.#opened.set(key, details.open);
      if (details.open && details.children.length === 1) details.append(body());
    };
    return details;
  }

  /**
   * @param {Key} key
   * @param {Place} place
   * @param {string} label
   * @returns {Child}
   */
  #field(key, place, label = LABELS[key.name] ?? inWords(key.name)) {
    const value = this.draft.get(place);
    if (key.many?.endsWith("by_name")) return this.#byName(key, place, label);
    if (key.group && key.many) return this.#groupList(key, place, label);
    if (key.type === "sprite") return this.#sprite(key, place, label);
    if (key.group && (value === undefined || isGroup(value)))
      return this.section(label, place, false, () => [
        ...this.group(key.group ?? "", place),
        value && this.#remover(place, label),
      ]);
    if (key.many === "by_language" && Array.isArray(value)) {
      const one = { ...key, many: undefined };
      const fields = value.map((_, i) =>
        this.#field(one, inside(place, i), `${label}, language ${i + 1}`),
      );
      return el("div", { class: "stack" }, fields);
    }
    return field(label, this.#control(key, place, label), HINTS[key.name] ?? plain(key.help));
  }

  /**
   * @param {Place} place
   * @param {string} label
   */
  #remover(place, label) {
    const attributes = { class: "quiet", "aria-label": `Remove ${label}` };
    return button([icon("cross"), "Remove"], () => this.draft.set(place, null), attributes);
  }

  /**
   * @param {Key} key
   * @param {Place} place
   * @param {string} label
   */
  #byName(key, place, label) {
    const one = { ...key, many: key.many === "by_name" ? undefined : "list", refers: undefined };
    const blank =
      one.many || key.type === "actions" ? [] : key.group ? {} : key.type === "value" ? 0 : "";
    const add = () => {
      const name = el("input", { required: true, autocapitalize: "off" });
      const action = () => {
        const target = inside(place, name.value.trim());
        if (this.draft.get(target) !== undefined) throw new Error("That name is taken.");
        return this.draft.set(target, blank);
      };
      return ask(
        { title: `Add to ${label.toLowerCase()}`, verb: "Add", action },
        field("Name", name),
      );
    };
    return this.section(label, place, false, () => [
      ...Object.keys(isGroup(this.draft.get(place)) ? this.draft.get(place) : {}).map((name) =>
        this.#field(one, inside(place, name), name),
      ),
      button([icon("plus"), "Add"], add, { class: "quiet" }),
    ]);
  }

  /**
   * @param {Key} key
   * @param {Place} place
   * @param {string} label
   */
  #groupList(key, place, label) {
    const one = { ...key, many: undefined };
    return this.section(label, place, false, () => [
      ...[this.draft.get(place) ?? []]
        .flat()
        .map((item, i) =>
          this.#field(
            one,
            inside(place, i),
            `${member(item, "name") ?? `${inWords(key.group ?? "")} ${i + 1}`}`,
          ),
        ),
      button([icon("plus"), "Add"], () => this.draft.append(place, {}), { class: "quiet" }),
    ]);
  }

  /**
   * @param {Key} key
   * @param {Place} place
   * @param {string} label
   */
  #sprite(key, place, label) {
    const value = this.draft.get(place);
    if (isGroup(value) && place.path.at(-1) === "sprite")
      return el("div", { class: "stack" }, this.group("sprite", place));
    if (isGroup(value)) return this.section(label, place, false, () => this.group("sprite", place));
    const shared = this.draft.named("sprites").get(value);
    const expand = () =>
      this.draft.set(place, /[*?]/.test(value) ? { files: value } : { file: value });
    return el(
      "div",
      { class: "stack" },
      field(
        label,
        this.#control(key, place, label),
        "A picture or video of the show, or a sprite's name",
      ),
      shared && isGroup(this.draft.get(shared))
        ? this.section(`The sprite ${value}`, shared, true, () => this.group("sprite", shared))
        : !shared &&
            typeof value === "string" &&
            button("Change its size or timing", expand, { class: "quiet" }),
    );
  }

  /** @param {Key} key */
  #choices(key) {
    const files = (/** @type {string[]} */ ...kinds) =>
      this.draft.state.files.filter((file) => kinds.includes(file.kind)).map((file) => file.path);
    const names = (/** @type {string} */ section) => [...this.draft.named(section).keys()];
    if (key.name === "font") return files("font").map((path) => `${path} 64`);
    if (key.type === "sprite") return [...names("sprites"), ...files("picture", "video")];
    if (key.name === "file") return files("picture", "video", "data");
    if (key.type === "path") return files("table", "sound", "picture", "data");
    if (key.refers === "sound") return [...names("sounds"), ...files("sound")];
    return key.refers ? names(`${key.refers}s`) : [];
  }

  /**
   * @param {Key} key
   * @param {Place} place
   * @param {string} label
   * @returns {HTMLElement}
   */
  #control(key, place, label) {
    const value = this.draft.get(place);
    const save = (/** @type {unknown} */ next) => this.draft.set(place, next === "" ? null : next);
    const id = JSON.stringify(place);
    const placeholder = plain(key.default ?? key.otherwise ?? "").replaceAll('"', "");
    const attributes = { "data-key": id, placeholder, "aria-label": label };
    const items = [value ?? []].flat();
    const isTexts = items.every((item) => typeof item === "string") && (items.length > 0 || !value);
    const isTextual = [
      "text",
      "name",
      "path",
      "weighted_name",
      "color",
      "formula",
      "date",
      "sprite",
    ].includes(key.type);

    if (key.type === "boolean" || (key.words && !Array.isArray(value)))
      return menu(key, value, save, attributes);
    if (PARTS[key.type] && !key.many && typeof value !== "string" && items.every(Number.isFinite))
      return numbers(key.type, items, save, id, label);
    const isLines =
      ["actions", "rows"].includes(key.type) ||
      (key.many === "list" && isTextual && Array.isArray(value));
    if (isLines && isTexts) {
      const saveLines = (/** @type {string} */ text) => {
        const lines = text.split("\n").filter((line) => line.trim());
        return save(lines.length > 1 ? lines : (lines[0] ?? null));
      };
      return textBox(items.join("\n"), saveLines, {
        ...attributes,
        rows: Math.max(2, items.length),
      });
    }
    if (!isTextual || typeof (value ?? "") !== "string")
      return textBox(
        value === undefined ? "" : write(value),
        (text) => save(read(text)),
        attributes,
      );
    if (key.name === "text" || key.name === "qr")
      return textBox(value ?? "", (text) => this.draft.set(place, text), {
        ...attributes,
        rows: 2,
        "data-eager": true,
      });

    const box = textBox(value ?? "", (text) => save(text.trim()), { ...attributes, list: id });
    const choices = el(
      "datalist",
      { id },
      this.#choices(key).map((each) => el("option", { value: each })),
    );
    const picker =
      key.type === "color" &&
      el("input", {
        type: "color",
        value: asHex(value ?? placeholder),
        "aria-label": `Pick ${label}`,
      });
    if (picker) picker.onchange = () => attempt(() => save(picker.value));
    return el("div", { class: "joined" }, box, choices, picker);
  }
}

/**
 * @param {Key} key
 * @param {unknown} value
 * @param {(value: unknown) => unknown} save
 * @param {import("../lib/dom.js").Attributes} attributes
 */
function menu(key, value, save, { placeholder, ...attributes }) {
  const options = ["", ...(key.words ?? [true, false])];
  const name = (/** @type {unknown} */ option) =>
    ({ true: "Yes", false: "No" })[`${option}`] ?? inWords(`${option}`);
  const select = el(
    "select",
    attributes,
    options.map((option) =>
      el(
        "option",
        {},
        option === ""
          ? `As usual${placeholder && ` (${name(placeholder).toLowerCase()})`}`
          : name(option),
      ),
    ),
  );
  select.selectedIndex = Math.max(
    0,
    options.findIndex((option) => `${option}` === `${value}`.toLowerCase()),
  );
  select.onchange = () => attempt(() => save(options[select.selectedIndex]));
  return select;
}

/**
 * A box for each number of a point, size, range or box.
 * @param {string} type
 * @param {number[]} items
 * @param {(value: unknown) => unknown} save
 * @param {string} id
 * @param {string} label
 */
function numbers(type, items, save, id, label) {
  const commit = () => {
    const typed = boxes.map((box) => readNumber(box.value));
    const given = typed.filter((number) => number !== "");
    if (given.length === 0) return save(null);
    if (type === "range" && (given.length === 1 || given[0] === given[1])) return save(given[0]);
    return save(typed.map((number) => number || 0));
  };
  /** @type {import("./inputs.js").Box[]} */
  const boxes = PARTS[type].map((part, i) =>
    textBox(`${items[i] ?? items[0] ?? ""}`, commit, {
      "data-key": `${id} ${part}`,
      "aria-label": `${label}, ${part}`,
      placeholder: part,
      title: part,
    }),
  );
  return el("div", { class: "joined" }, boxes);
}
