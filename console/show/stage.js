// The draft, playing. The kiosk draws each frame when it is asked, so it rests when nobody looks.
import { ApiError, api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { ask, button, field } from "../lib/ui.js";
import { PATIENT } from "./draft.js";
import { attempt } from "./inputs.js";
import { isNumbers, member } from "./values.js";

/** @typedef {{layer: number, box: number[], at: number[]}} Thing */

const FRAME_MS = 50;
const STILL_MS = 200;
const RETRY_MS = 2000;
const CHECK_AFTER_MS = 1200;
const DRAG_THRESHOLD_PX = 4;
const [DOWN, MOVE, UP] = [0, 1, 2];
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Tells of "select" when the scene or the selected layer has changed. */
export class Stage extends EventTarget {
  scene = "";
  /** The index of a layer of the scene, or -1. */
  selected = -1;
  size = [1920, 1080];
  #isTrying = false;
  #isPaused = false;
  #restart = false;
  #line = "";
  #content = "";
  /** @type {Thing[]} */
  #things = [];
  /** @type {number[][]} */
  #touches = [];
  /** @type {{thing: Thing, from: number[], by: number[], until?: string} | undefined} */
  #drag;
  #wake = () => {};
  #isWanted = false;
  #canvas = el("canvas", { width: 16, height: 9 });
  #marks = el("div", { class: "marks" });
  #hint = el("small");
  #scanner = el("div");
  #controls = el("div", { class: "row" });
  #picture = el(
    "div",
    { class: "picture", tabindex: 0, role: "application", "aria-label": "The draft, playing" },
    this.#canvas,
    this.#marks,
  );
  element = el(
    "div",
    { class: "stack stage" },
    this.#picture,
    this.#controls,
    this.#scanner,
    this.#hint,
  );

  /** @param {import("./draft.js").Draft} draft */
  constructor(draft) {
    super();
    this.draft = draft;
    const picture = this.#picture;
    picture.onpointerdown = (event) => this.#press(event);
    picture.onpointermove = (event) => this.#slide(event);
    picture.onpointerup = picture.onpointercancel = (event) => this.#lift(event);
    picture.onkeydown = (event) => this.#nudge(event);
    fill(
      this.#scanner,
      button("Scan a barcode", () => this.#scan()),
    );
    draft.addEventListener("change", () => {
      this.#drawControls();
      this.#hurry();
    });
    this.#drawControls();
  }

  get isDragging() {
    return this.#drag !== undefined;
  }

  /** @param {number} layer */
  select(layer) {
    this.selected = layer;
    this.#drawMarks();
    this.dispatchEvent(new Event("select"));
  }

  /** @param {string} scene  "" for the show's start */
  go(scene) {
    this.scene = scene;
    this.#restart = true;
    this.select(-1);
    this.#drawControls();
    this.#hurry();
  }

  #hurry() {
    this.#isWanted = true;
    this.#wake();
  }

  /** Offers a new number each time, as a new receipt would have. */
  async #scan() {
    const line = el("input", { required: true, value: `${Date.now()}` });
    if (!(await ask({ title: "Scan a barcode", verb: "Scan" }, field("It reads", line)))) return;
    this.#line = line.value;
    this.#hurry();
  }

  #drawControls() {
    const names = [...this.draft.named("scenes").keys()];
    const scenes = el(
      "select",
      { "aria-label": "Scene" },
      names.map((name) => el("option", { selected: name === this.scene }, name)),
    );
    scenes.onchange = () => this.go(scenes.value);
    /** @type {(label: string, isOn: boolean, flip: () => void) => HTMLElement} */
    const toggle = (label, isOn, flip) =>
      button(
        label,
        () => {
          flip();
          this.#drawControls();
          this.#drawMarks();
          this.#hurry();
        },
        { "aria-pressed": `${isOn}` },
      );
    const focused = [...this.#controls.querySelectorAll("button, select")].findIndex((each) =>
      each.matches(":focus"),
    );
    fill(
      this.#controls,
      el(
        "div",
        { class: "switch" },
        toggle("Arrange", !this.#isTrying, () => (this.#isTrying = false)),
        toggle("Try it", this.#isTrying, () => ([this.#isTrying, this.#isPaused] = [true, false])),
      ),
      scenes,
      this.#isTrying
        ? button("Restart", () => this.go(""))
        : toggle("Pause", this.#isPaused, () => (this.#isPaused = !this.#isPaused)),
    );
    /** @type {HTMLElement | undefined} */ (
      this.#controls.querySelectorAll("button, select")[focused]
    )?.focus();
    const scene = this.draft.named("scenes").get(this.scene);
    this.#scanner.hidden = !(this.#isTrying && scene && member(this.draft.get(scene), "on_line"));
    this.#picture.classList.toggle("trying", this.#isTrying);
    this.#hint.textContent = this.#isTrying
      ? "Touch or click as a visitor would. Prizes won here are not real."
      : "Pick something on the picture, then drag it or use the arrow keys.";
  }

  #drawMarks() {
    const [width, height] = this.size;
    const drag = this.#drag;
    const things = this.#isTrying
      ? []
      : this.#things.filter((thing) => thing.layer === this.selected);
    fill(
      this.#marks,
      things.map(({ box: [x, y, across, down] }) => {
        const mark = el("div");
        const [dx, dy] = drag?.by ?? [0, 0];
        const shares = [(x + dx) / width, (y + dy) / height, across / width, down / height];
        ["left", "top", "width", "height"].forEach((side, i) =>
          mark.style.setProperty(side, `${100 * shares[i]}%`),
        );
        return mark;
      }),
    );
  }

  /** @param {PointerEvent} event */
  #onStage(event) {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((px) =>
      Math.round((px * this.size[0]) / width),
    );
  }

  /**
   * @param {number} phase
   * @param {PointerEvent} event
   */
  #touch(phase, event) {
    this.#touches.push([phase, Math.abs(event.pointerId), ...this.#onStage(event)]);
    if (phase !== MOVE) this.#hurry();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#picture.setPointerCapture(event.pointerId);
    if (this.#isTrying) return this.#touch(DOWN, event);
    const [x, y] = this.#onStage(event);
    const area = (/** @type {Thing} */ { box }) => box[2] * box[3];
    // The smallest, since a frame or a veil over the whole stage would otherwise take every press.
    const [thing] = this.#things
      .filter(
        ({ box }) => x >= box[0] && y >= box[1] && x <= box[0] + box[2] && y <= box[1] + box[3],
      )
      .reverse()
      .sort((a, b) => area(a) - area(b));
    this.#drag = thing && { thing, from: [x, y], by: [0, 0] };
    return this.select(thing?.layer ?? -1);
  }

  /** @param {PointerEvent} event */
  #slide(event) {
    if (!this.#picture.hasPointerCapture(event.pointerId)) return;
    if (this.#isTrying) this.#touch(MOVE, event);
    const drag = this.#drag;
    if (!drag || drag.until) return;
    const by = this.#onStage(event).map((place, i) => place - drag.from[i]);
    const px = (Math.hypot(...by) * this.#canvas.clientWidth) / this.size[0];
    if (px > DRAG_THRESHOLD_PX || drag.by.some(Boolean)) drag.by = by;
    this.#drawMarks();
  }

  /** @param {PointerEvent} event */
  async #lift(event) {
    if (this.#isTrying) this.#touch(UP, event);
    const drag = this.#drag;
    if (drag?.by.some(Boolean) && event.type === "pointerup") {
      // The outline stays where it was dropped until the picture has caught up.
      drag.until = this.#content;
      await attempt(() => this.#move(drag.thing, drag.by));
      if (this.draft.state.content !== drag.until) return;
    }
    this.#drag = undefined;
    this.#drawMarks();
  }

  /** @param {KeyboardEvent} event */
  #nudge(event) {
    const thing = this.#things.find(({ layer }) => layer === this.selected);
    if (!ARROWS[event.key] || !thing || this.#isTrying) return;
    event.preventDefault();
    attempt(() =>
      this.#move(
        thing,
        ARROWS[event.key].map((step) => step * (event.shiftKey ? 1 : 10)),
      ),
    );
  }

  /**
   * Shifts whichever key puts the layer where it is.
   * @param {Thing} thing
   * @param {number[]} by
   */
  #move(thing, [dx, dy]) {
    const { draft } = this;
    const place = draft.layers(this.scene)[thing.layer];
    if (!place) throw new Error("Mend the mistake in the text first.");
    const layer = draft.get(place);
    const has = (/** @type {string} */ key) => member(layer, key) !== undefined;
    const isOne =
      `${member(layer, "type") ?? "place"}`.toLowerCase() === "place" &&
      !has("count") &&
      !has("grid");
    const key = ["at", "area", "viewport"].find(has) ?? (isOne ? "at" : "area");
    const old = member(layer, key) ?? (isOne ? thing.at : undefined);
    if (!isNumbers(old, 2) && !isNumbers(old, 4))
      throw new Error("This one has no fixed place to move. Change its settings instead.");
    return draft.set(draft.key(place, key), [old[0] + dx, old[1] + dy, ...old.slice(2)]);
  }

  /**
   * @param {number} viewer
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} whether the picture changed
   */
  async #fetchFrame(viewer, signal) {
    const wanted =
      Math.max(this.#picture.clientWidth, this.#picture.clientHeight) *
      Math.min(devicePixelRatio, 2);
    const request = {
      viewer,
      scene: this.scene,
      hold: !this.#isTrying,
      restart: this.#restart,
      paused: !this.#isTrying && (this.#isPaused || this.isDragging),
      side: wanted > 640 ? 960 : 640,
      touches: this.#touches.splice(0).slice(-500),
      line: this.#line,
    };
    this.#line = "";
    this.#restart = false;
    const frame = await api("POST", "/api/show/frame", request, { signal, ...PATIENT });
    if (frame.picture) {
      const image = await decode(frame.picture);
      Object.assign(this.#canvas, { width: image.width, height: image.height });
      this.#canvas.getContext("2d")?.drawImage(image, 0, 0);
      this.#picture.style.setProperty("--shape", `${image.width / image.height}`);
      image.close();
    }
    if (frame.content !== this.#content) this.#takeContent(frame, signal);
    this.size = frame.stage ?? this.size;
    this.#things = frame.things ?? [];
    if (frame.scene && frame.scene !== this.scene && !this.#restart) {
      this.scene = frame.scene;
      this.select(-1);
      this.#drawControls();
    }
    this.#drawMarks();
    return Boolean(frame.picture);
  }

  /**
   * The slower check, which opens every file, waits for a pause in the editing.
   * @param {{content: string, mistakes: string[]}} frame
   * @param {AbortSignal} signal
   */
  #takeContent({ content, mistakes }, signal) {
    this.#content = this.#picture.dataset.content = content;
    if (this.#drag?.until) this.#drag = undefined;
    this.draft.setMistakes(mistakes);
    setTimeout(async () => {
      if (this.draft.state.content !== content || mistakes.length || signal.aborted) return;
      const checked = await api("POST", "/api/show/check", {}, PATIENT).catch(() => ({}));
      if (checked.content === this.#content) this.draft.setMistakes(checked.mistakes);
    }, CHECK_AFTER_MS);
  }

  /** @param {AbortSignal} signal */
  async play(signal) {
    const viewer = 1 + Math.floor(Math.random() * 2 ** 30);
    while (!signal.aborted) {
      const began = performance.now();
      let period = STILL_MS;
      this.#isWanted = false;
      try {
        const isSeen = !document.hidden && !document.querySelector("dialog[open]");
        if (isSeen && ((await this.#fetchFrame(viewer, signal)) || this.#isTrying))
          period = FRAME_MS;
      } catch (error) {
        if (error instanceof ApiError && error.status) this.draft.setMistakes([error.message]);
        else if (!(error instanceof ApiError) && !signal.aborted) console.error(error);
        this.#content = "";
        period = RETRY_MS;
      }
      if (this.#isWanted) continue;
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        setTimeout(resolve, began + period - performance.now());
      });
    }
  }
}

/** @param {string} picture  a JPEG in base 64 */
export function decode(picture) {
  const letters = atob(picture);
  const bytes = new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}
