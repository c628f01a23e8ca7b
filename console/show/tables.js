// The Tables tab: a CSV file as a grid.
import { api, request } from "../lib/api.js";
import { el, icon } from "../lib/dom.js";
import { ask, button, empty, field, messageOf, notice, saveFile } from "../lib/ui.js";
import { PATIENT, address } from "./draft.js";
import { chooseFiles } from "./files.js";
import { attempt, redraw, textBox } from "./inputs.js";

const PAGE_ROWS = 50;

/** @typedef {{path: string, id: string, header: number, rows: string[][]}} Sheet */

/**
 * Cells copied from a spreadsheet. One with a line break or a quote comes in quotes.
 * @param {string} text
 */
function readPasted(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, bare, end] of text
    .replace(/\r?\n$/, "")
    .matchAll(/(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r?\n|$)/g)) {
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? bare);
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

/**
 * With a byte order mark, without which Excel garbles £ and é.
 * @param {string} path
 */
async function download(path) {
  const text = await (await request("GET", address("files", path))).text();
  saveFile(new Blob(["\ufeff", text], { type: "text/csv" }), path.replace(/^.*\//, ""));
}

class Grid {
  element = el("div", { class: "stack" });
  #scroller = el("div", { class: "grid" });
  #top = el("div", { class: "row apart" });
  #bottom = el("div", { class: "row" });
  #paths = "";
  #path = "";
  #first = 0;
  #saving = 0;
  /** @type {Sheet | undefined} */
  #sheet;

  /** @param {import("../show.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.element.append(this.#top, this.#scroller, this.#bottom);
  }

  async update() {
    const { draft } = this.editor;
    const paths = draft.tables();
    const path = (this.#path = paths.includes(this.#path) ? this.#path : paths[0]);
    const isCurrent = path && this.#sheet?.path === path && this.#sheet?.id === draft.idOf(path);
    if (this.#saving || (isCurrent && this.#paths === paths.join())) return;
    this.#paths = paths.join();
    const menu = el(
      "select",
      { "aria-label": "Table", "data-key": "table" },
      paths.map((each) => el("option", { selected: each === path }, each)),
    );
    menu.onchange = () => {
      [this.#path, this.#first] = [menu.value, 0];
      this.update();
    };
    const quiet = { class: "quiet" };
    redraw(
      this.#top,
      path ? [menu, button("Open as text", () => this.editor.openText(path, 0), quiet)] : [],
      el(
        "div",
        { class: "row" },
        button([icon("upload"), "Use my CSV"], () => chooseFiles(this.editor, false)),
        this.#paths && button([icon("download"), "Download"], () => download(path)),
      ),
    );
    try {
      const sheet = path && {
        path,
        ...(await api("GET", address("table", path), undefined, PATIENT)),
      };
      if (path !== this.#path) return;
      this.#sheet = sheet;
      if (sheet) return this.#draw(sheet);
      redraw(
        this.#scroller,
        empty(
          "This show has no table",
          "Prices and questions can come from a spreadsheet. Save it as CSV UTF-8.",
        ),
      );
    } catch (error) {
      this.#sheet = undefined;
      redraw(this.#scroller, notice("warning", messageOf(error)));
    }
    redraw(this.#bottom);
  }

  /** @param {Sheet} sheet */
  async #save(sheet) {
    const { draft } = this.editor;
    const { path } = sheet;
    this.#saving++;
    try {
      await draft.change(async () => {
        const state = await api(
          "PUT",
          address("table", path),
          { id: sheet.id, rows: sheet.rows },
          PATIENT,
        );
        sheet.id = state.files.find((/** @type {Sheet} */ file) => file.path === path).id;
        return state;
      });
    } catch (error) {
      this.#sheet = undefined;
      throw error;
    } finally {
      this.#saving--;
      this.update();
    }
  }

  /**
   * @param {Sheet} sheet
   * @param {number} row
   * @param {number} column
   * @param {string[][]} cells
   */
  #put(sheet, row, column, cells) {
    cells.forEach((line, i) => {
      const target = (sheet.rows[row + i] ??= []);
      line.forEach((cell, j) => (target[column + j] = cell));
    });
    return this.#save(sheet);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #focus(row, column) {
    /** @type {HTMLElement | null} */ (
      this.#scroller.querySelector(`[data-key="${row} ${column}"]`)
    )?.focus();
  }

  /**
   * @param {Sheet} sheet
   * @param {number} row
   * @param {number} column
   */
  #cell(sheet, row, column) {
    const { rows, header } = sheet;
    const value = rows[row][column] ?? "";
    const label =
      row === header
        ? `Name of column ${column + 1}`
        : `${rows[header][column]}, row ${row - header}`;
    const widest = Math.max(
      ...rows.slice(header, header + PAGE_ROWS).map((line) => line[column]?.length ?? 0),
    );
    const box = textBox(value, (text) => this.#put(sheet, row, column, [[text]]), {
      "data-key": `${row} ${column}`,
      "aria-label": label,
      rows: value.includes("\n") && 2,
    });
    box.style.minWidth = `${Math.min(30, Math.max(5, widest) + 2)}ch`;
    box.onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
      if (step && !event.isComposing && box instanceof HTMLInputElement)
        this.#focus(row + step, column);
    };
    box.onpaste = (event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (!/[\t\n]/.test(text)) return;
      event.preventDefault();
      box.dataset.saved = box.value;
      attempt(() => this.#put(sheet, row, column, readPasted(text)));
      this.#draw(sheet);
    };
    return el(row === header ? "th" : "td", {}, box);
  }

  /** @param {Sheet} sheet */
  #draw(sheet) {
    const { rows, header } = sheet;
    rows[header] ??= [""];
    const count = rows.length - header - 1;
    const width = rows.slice(header).reduce((most, line) => Math.max(most, line.length), 1);
    const first = (this.#first = Math.min(
      this.#first,
      PAGE_ROWS * Math.floor(Math.max(0, count - 1) / PAGE_ROWS),
    ));
    /** @type {(change: () => unknown) => () => Promise<void>} */
    const saving = (change) => () => {
      change();
      this.#draw(sheet);
      return this.#save(sheet);
    };
    const line = (/** @type {number} */ row) =>
      el(
        "tr",
        {},
        Array.from({ length: width }, (_, column) => this.#cell(sheet, row, column)),
        el(
          "td",
          {},
          row > header &&
            button(
              icon("cross"),
              saving(() => rows.splice(row, 1)),
              { class: "quiet", "aria-label": `Remove row ${row - header}` },
            ),
        ),
      );
    const shown = Array.from({ length: Math.min(PAGE_ROWS, count - first) }, (_, i) =>
      line(header + 1 + first + i),
    );
    const turn = (/** @type {number} */ to) => {
      this.#first = to;
      this.#draw(sheet);
    };
    const addRow = () => {
      rows.push(Array(width).fill(""));
      turn(Infinity);
      this.#focus(rows.length - 1, 0);
    };
    const addColumn = () => {
      const name = el("input", { required: true });
      const action = saving(() =>
        rows.slice(header).forEach((cells, i) => (cells[width] = i ? "" : name.value)),
      );
      return ask({ title: "Add a column", verb: "Add", action }, field("Name", name));
    };
    redraw(this.#scroller, el("table", {}, el("thead", {}, line(header)), el("tbody", {}, shown)));
    redraw(
      this.#bottom,
      button([icon("plus"), "Add a row"], addRow),
      button([icon("plus"), "Add a column"], addColumn),
      count > PAGE_ROWS && [
        button("Earlier", () => turn(first - PAGE_ROWS), {
          disabled: first === 0,
          "data-key": "earlier",
        }),
        el("small", {}, `Rows ${first + 1} to ${first + shown.length} of ${count}`),
        button("Later", () => turn(first + PAGE_ROWS), {
          disabled: first + PAGE_ROWS >= count,
          "data-key": "later",
        }),
      ],
    );
  }
}

/**
 * @param {import("../show.js").Editor} editor
 * @returns {import("../show.js").Tab}
 */
export function tablesTab(editor) {
  return new Grid(editor);
}
