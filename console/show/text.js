// The Text tab: a file in CodeMirror, saved as it is typed, with mistakes at their lines.
import { ApiError, api } from "../lib/api.js";
import { el, fill, loadStyle } from "../lib/dom.js";
import { button, messageOf, notice } from "../lib/ui.js";
import { MAIN_FILE, PATIENT, address, locate } from "./draft.js";
import { redraw } from "./inputs.js";

const PAUSE_MS = 200;
const BYTE_ORDER_MARK = "\ufeff";
const TEXT_FILE = /\.(conf|csv|tsv|json|txt|md)$/i;

/** @type {Promise<unknown> | undefined} */
let loading;

function loadCodeMirror() {
  const script = () =>
    new Promise((onload, onerror) =>
      document.head.append(el("script", { src: "/codemirror/lib/codemirror.js", onload, onerror })),
    );
  loading ??= Promise.all([script(), loadStyle("/codemirror/lib/codemirror.css")]).then(() =>
    CodeMirror.defineMode("show", () => ({ token })),
  );
  return loading;
}

/** @param {CodeMirror.StringStream} stream */
function token(stream) {
  if (stream.match(/^(#|\/\/).*|^\/\*.*?\*\//)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
  if (stream.match(/^[a-z][\w-]*(?=\s*[=:])/i)) return "property";
  if (stream.match(/^(-?\d*\.?\d+|true|false)\b/i)) return "number";
  if (!stream.match(/^\w+/)) stream.next();
  return null;
}

export class TextTab {
  #menu = el("div", { class: "row" });
  #trouble = el("div", { role: "alert" });
  #host = el("div", { class: "code" });
  element = el("div", { class: "stack" }, this.#menu, this.#trouble, this.#host);
  #wanted = { path: MAIN_FILE, line: 0 };
  /** What the editor's text was made from. */
  #file = { path: "", id: "", mark: "", lineEnd: "\n" };
  #timer = 0;
  #generation = 0;
  /** @type {CodeMirror.Editor | undefined} */
  #code;
  /** @type {(() => void)[]} */
  #erasers = [];

  /** @param {import("../show.js").Editor} editor */
  constructor({ draft }) {
    this.draft = draft;
    draft.addEventListener("mistakes", () => this.#mark());
  }

  get isUnsaved() {
    return this.#code !== undefined && !this.#code.isClean(this.#generation);
  }

  /**
   * @param {string} path
   * @param {number} line  0 to stay
   */
  aim(path, line) {
    this.#wanted = { path, line };
  }

  async #start() {
    await loadCodeMirror();
    if (this.#code) return this.#code;
    const code = CodeMirror(this.#host, {
      lineNumbers: true,
      lineWrapping: true,
      extraKeys: { Tab: false, "Shift-Tab": false },
    });
    code.getInputField().setAttribute("aria-label", "The file's text");
    code.on("change", (_, { origin }) => {
      clearTimeout(this.#timer);
      if (origin !== "setValue") this.#timer = setTimeout(() => this.#save(), PAUSE_MS);
    });
    code.on("blur", () => this.#save());
    this.#generation = code.changeGeneration();
    return (this.#code = code);
  }

  async update() {
    const code = await this.#start();
    const paths = this.draft.state.files
      .map((file) => file.path)
      .filter((path) => TEXT_FILE.test(path));
    if (!paths.includes(this.#wanted.path)) this.aim(MAIN_FILE, 0);
    const { path, line } = this.#wanted;
    const isStale = path !== this.#file.path || this.draft.idOf(path) !== this.#file.id;
    if (isStale && !this.isUnsaved) await this.#load(code, path);
    const menu = el(
      "select",
      { "aria-label": "File", "data-key": "file" },
      paths.map((each) => el("option", { selected: each === this.#file.path }, each)),
    );
    menu.onchange = () => {
      this.aim(menu.value, 0);
      this.update();
    };
    redraw(this.#menu, menu);
    code.refresh();
    if (!line) return;
    this.#wanted.line = 0;
    code.setCursor(line - 1, 0);
    code.scrollIntoView(null, 120);
    code.focus();
  }

  /**
   * @param {CodeMirror.Editor} code
   * @param {string} path
   */
  async #load(code, path) {
    const before = code.changeGeneration();
    let [id, text] = ["", ""];
    fill(this.#trouble);
    try {
      if (this.draft.idOf(path))
        ({ id, text } = await api("GET", address("text", path), undefined, PATIENT));
    } catch (error) {
      fill(this.#trouble, notice("warning", messageOf(error)));
    }
    if (!code.isClean(before)) return;
    const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    const [cursor, { top }] =
      path === this.#file.path ? [code.getCursor(), code.getScrollInfo()] : [0, { top: 0 }];
    this.#file = { path, id, mark, lineEnd: text.includes("\r\n") ? "\r\n" : "\n" };
    code.setOption("mode", path.endsWith(".conf") ? "show" : "null");
    code.setOption("readOnly", this.#trouble.hasChildNodes());
    code.setValue(text.slice(mark.length));
    code.clearHistory();
    code.setCursor(cursor);
    code.scrollTo(0, top);
    this.#generation = code.changeGeneration();
    this.#mark();
  }

  async #save() {
    const code = this.#code;
    if (!code || !this.isUnsaved) return;
    const file = this.#file;
    try {
      await this.draft.change(async () => {
        if (!this.isUnsaved || file !== this.#file) return this.draft.state;
        const generation = code.changeGeneration(true);
        const text = file.mark + code.getValue(file.lineEnd);
        /** @type {import("./draft.js").State} */
        const state = await api("PUT", address("text", file.path), { id: file.id, text }, PATIENT);
        file.id = state.files.find(({ path }) => path === file.path)?.id ?? "";
        this.#generation = generation;
        fill(this.#trouble);
        return state;
      });
    } catch (error) {
      this.#offerChoice(code, error);
    }
  }

  /**
   * What was typed stays in the editor until its writer says otherwise.
   * @param {CodeMirror.Editor} code
   * @param {unknown} error
   */
  #offerChoice(code, error) {
    const theirs = this.draft.idOf(this.#file.path);
    const isStale = error instanceof ApiError && error.status === 409;
    const keep = () => {
      if (isStale) this.#file.id = theirs;
      return this.#save();
    };
    const choices = el(
      "div",
      { class: "row" },
      button(isStale ? "Keep my text" : "Try again", keep),
      button(isStale ? "Take theirs" : "Drop my change", () => this.#load(code, this.#file.path)),
    );
    if (this.#trouble.dataset.about === theirs + error && this.#trouble.hasChildNodes()) return;
    this.#trouble.dataset.about = theirs + error;
    fill(this.#trouble, notice("warning", messageOf(error), choices));
  }

  #mark() {
    const code = this.#code;
    this.#erasers.splice(0).forEach((erase) => erase());
    for (const { file, line, words } of this.draft.mistakes.map(locate)) {
      if (!code || file !== this.#file.path) continue;
      const handle = code.addLineClass(Math.min(line, code.lineCount()) - 1, "background", "wrong");
      const widget = code.addLineWidget(handle, el("div", { class: "mistake" }, words));
      this.#erasers.push(() => {
        widget.clear();
        code.removeLineClass(handle, "background", "wrong");
      });
    }
  }
}
