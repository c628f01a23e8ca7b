// Boxes that save when they are left, on a page that is drawn again after every save.
import { el, fill } from "../lib/dom.js";
import { messageOf, toast } from "../lib/ui.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Box */

const PAUSE_MS = 200;
let isRedrawing = false;

/** @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), "error");
  }
}

/** Such a box is not replaced as it saves, which would upset a phone's keyboard. */
export function isInEagerBox() {
  return document.activeElement?.hasAttribute("data-eager") ?? false;
}

/** @returns {Box | undefined} the one with the focus, if it has unsaved words */
export function unsavedBox() {
  const box = document.activeElement;
  const isBox = box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement;
  return isBox && box.dataset.saved !== undefined && box.value !== box.dataset.saved
    ? box
    : undefined;
}

/**
 * @param {string} value
 * @param {(value: string) => unknown} save
 * @param {import("../lib/dom.js").Attributes} attributes  with `rows` it takes several lines, and
 *   with `data-eager` it saves at each pause in the typing too
 */
export function textBox(value, save, attributes) {
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off", ...attributes };
  const box = attributes.rows ? el("textarea", plain) : el("input", plain);
  box.value = value;
  box.dataset.saved = box.value;
  const commit = () => {
    if (isRedrawing || !box.isConnected || box.value === box.dataset.saved) return;
    box.dataset.saved = box.value;
    attempt(async () => {
      try {
        await save(box.value);
      } catch (error) {
        box.dispatchEvent(new Event("refused", { bubbles: true }));
        throw error;
      }
    });
  };
  let timer = 0;
  box.onblur = commit;
  box.onchange = commit;
  box.oninput = () => {
    clearTimeout(timer);
    if (attributes["data-eager"]) timer = setTimeout(commit, PAUSE_MS);
  };
  return box;
}

/**
 * Fills `parent`, and gives the focus and any unsaved words to what has the same `data-key`.
 * @param {HTMLElement} parent
 * @param {...(import("../lib/dom.js").Child | import("../lib/dom.js").Child[])} children
 */
export function redraw(parent, ...children) {
  const old = /** @type {Box | null} */ (document.activeElement);
  const key = old && parent.contains(old) && old.dataset.key;
  const unsaved = unsavedBox()?.value;
  isRedrawing = true;
  fill(parent, ...children);
  isRedrawing = false;
  const next = /** @type {Box | null} */ (
    key ? parent.querySelector(`[data-key="${CSS.escape(key)}"]`) : null
  );
  if (!old || !next) return;
  next.focus({ preventScroll: true });
  if (unsaved !== undefined) {
    next.value = unsaved;
    next.dispatchEvent(new Event("input"));
  }
  if (next instanceof HTMLInputElement && next.value !== old.value) next.select();
  else if (typeof old.selectionStart === "number")
    next.setSelectionRange(old.selectionStart, old.selectionEnd);
}
