// The draft as this browser last saw it. Changes go to the kiosk one at a time, each naming what
// it was made from, so that the kiosk can refuse one that would overwrite somebody else's.
import { ApiError, api } from "../lib/api.js";
import { member, spelling } from "./values.js";

/** @typedef {{path: string, id: string, kind: string, bytes: number}} ShowFile */
/**
 * @typedef {object} State
 * @property {number} revision
 * @property {string} content
 * @property {string} live_content
 * @property {ShowFile[]} files
 * @property {ShowFile[]} changed
 * @property {ShowFile[]} conflicts
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {string | null} [daemon]
 */
/** @typedef {{file: string, path: (string | number)[]}} Place  of a value in the show */
/** @typedef {{path: (string | number)[], set?: unknown, insert?: unknown, move?: number}} Edit */

export const MAIN_FILE = "diorama.conf";
export const PATIENT = { patience: 0 };

/**
 * @param {string} route
 * @param {string} path
 */
export function address(route, path) {
  return `/api/show/${route}/${path.split("/").map(encodeURIComponent).join("/")}`;
}

/**
 * @param {Place} place
 * @param {...(string | number)} steps
 * @returns {Place}
 */
export function inside({ file, path }, ...steps) {
  return { file, path: [...path, ...steps] };
}

/** Tells of "change", and of "mistakes". */
export class Draft extends EventTarget {
  /** @type {Map<string, {id: string, values: any}>} the show's own files, in reading order */
  sources = new Map();
  /** @type {string[]} */
  mistakes = [];
  /** Says whether the user is in the middle of a change, which must be made from what they saw. */
  isHeld = () => false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {State} state */
  constructor(state) {
    super();
    this.state = state;
  }

  /** @param {State} state */
  async adopt(state) {
    const sources = new Map();
    for (const { path, id } of state.files.filter((file) => file.kind === "show")) {
      const known = this.sources.get(path);
      const read = () => api("GET", address("text", path)).catch(() => ({ id, values: null }));
      sources.set(path, known?.id === id ? known : await read());
    }
    this.state = state;
    this.sources = sources;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @template T
   * @param {() => Promise<T>} step
   */
  #enqueue(step) {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result;
  }

  refresh() {
    return this.#enqueue(async () => {
      const state = await api("GET", "/api/show", undefined, PATIENT);
      const isNew = JSON.stringify(state) !== JSON.stringify({ ...this.state, daemon: undefined });
      if (isNew && !this.isHeld()) await this.adopt(state);
    });
  }

  /**
   * @param {() => Promise<State>} send  runs when the changes before it are done
   * @returns {Promise<State>}
   */
  change(send) {
    return this.#enqueue(async () => {
      try {
        const state = await send();
        await this.adopt(state);
        return state;
      } catch (error) {
        if (error instanceof ApiError && error.status)
          await this.adopt(await api("GET", "/api/show"));
        throw error;
      }
    });
  }

  /**
   * A change to the whole draft. While a dialog asks about it, the page adopts nobody else's.
   * @param {string} route
   * @param {object} [body]
   */
  act(route, body) {
    return this.change(() =>
      api("POST", `/api/show/${route}`, { revision: this.state.revision, ...body }, PATIENT),
    );
  }

  /**
   * @param {string} file
   * @param {...Edit} edits
   */
  edit(file, ...edits) {
    return this.change(() =>
      api("POST", address("edits", file), { id: this.sources.get(file)?.id, edits }, PATIENT),
    );
  }

  /**
   * @param {Place} place
   * @param {unknown} value  null removes it
   */
  set({ file, path }, value) {
    return this.edit(file, { path, set: value });
  }

  /**
   * Adds to the end of a list, which need not exist yet.
   * @param {Place} place
   * @param {unknown} value
   */
  append(place, value) {
    const list = this.get(place);
    if (list === undefined) return this.set(place, [value]);
    return this.edit(place.file, { path: [...place.path, [list].flat().length], insert: value });
  }

  /**
   * @param {Place} place
   * @returns {any}
   */
  get({ file, path }) {
    const step = (/** @type {any} */ value, /** @type {string | number} */ key) =>
      typeof key === "number" ? [value].flat()[key] : member(value, key, true);
    return path.reduce(step, this.sources.get(file)?.values);
  }

  /**
   * A key of a group, as the file spells it.
   * @param {Place} group
   * @param {string} key
   */
  key(group, key) {
    return inside(group, spelling(this.get(group), key));
  }

  /**
   * Where each scene, actor or the like is written. A later file replaces an earlier one's.
   * @param {string} section
   * @returns {Map<string, Place>}
   */
  named(section) {
    const places = new Map();
    for (const file of this.sources.keys()) {
      const place = this.key({ file, path: [] }, section);
      for (const name of Object.keys(this.get(place) ?? {})) places.set(name, inside(place, name));
    }
    return places;
  }

  /**
   * A key of the top level, in the last file that gives it.
   * @param {string} key
   */
  top(key) {
    const files = [MAIN_FILE, ...this.sources.keys()];
    const places = files.map((file) => this.key({ file, path: [] }, key));
    return (
      places.reverse().find((place) => this.get(place) !== undefined) ?? places[places.length - 1]
    );
  }

  /**
   * As the engine counts them: the scene's own, and then the overlay's.
   * @param {string} scene
   */
  layers(scene) {
    const place = this.named("scenes").get(scene);
    return (place ? [this.key(place, "layers"), this.top("overlay")] : []).flatMap((list) =>
      [this.get(list) ?? []].flat().map((_, index) => inside(list, index)),
    );
  }

  /** @param {string} path */
  idOf(path) {
    return this.state.files.find((file) => file.path === path)?.id ?? "";
  }

  /** The paths of the CSV files, in the order that the show names them, and then any others. */
  tables() {
    const paths = this.state.files.filter(({ kind }) => kind === "table").map(({ path }) => path);
    const named = [...this.named("tables").values()].map((place) => this.get(place));
    return [...new Set([...named.filter((path) => paths.includes(path)), ...paths])];
  }

  /** @param {string} name  of a file, in whichever folder */
  pathOf(name) {
    return this.state.files.find(({ path }) => path.split("/").at(-1) === name)?.path;
  }

  /** @param {string[]} mistakes */
  setMistakes(mistakes) {
    if (mistakes.join("\n") === this.mistakes.join("\n")) return;
    this.mistakes = mistakes;
    this.dispatchEvent(new Event("mistakes"));
  }
}

/** @param {string} mistake  such as "diorama.conf:12: ..." */
export function locate(mistake) {
  const [, file = "", line = "0", words = mistake] = /^([^:]+):(\d+): (.*)$/s.exec(mistake) ?? [];
  return { file, line: Number(line), words };
}
