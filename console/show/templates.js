// The gallery of templates, each shown moving.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { button, dialog } from "../lib/ui.js";
import { PATIENT, address } from "./draft.js";
import { decode } from "./stage.js";
import { inWords } from "./values.js";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} name
 */
async function animate(canvas, name) {
  const { picture, frames, milliseconds } = await api(
    "GET",
    address("templates", name),
    undefined,
    PATIENT,
  );
  const strip = await decode(picture);
  Object.assign(canvas, { width: strip.width, height: strip.height / frames });
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const draw = (/** @type {number} */ frame) => {
    canvas.getContext("2d")?.drawImage(strip, 0, -frame * canvas.height);
    if (canvas.isConnected && !isCalm) setTimeout(draw, milliseconds, (frame + 1) % frames);
    else strip.close();
  };
  draw(0);
  canvas.classList.add("ready");
}

/** @param {import("../show.js").Editor} editor */
export async function chooseTemplate({ draft, stage }) {
  /** @type {{templates: {name: string, about: string}[]}} */
  const { templates } = await api("GET", "/api/show/templates");
  // One at a time, and only those in view, as the kiosk may have to draw them first.
  let queue = Promise.resolve();
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      const canvas = /** @type {HTMLCanvasElement} */ (target);
      watcher.unobserve(canvas);
      queue = queue
        .then(() => (canvas.isConnected ? animate(canvas, canvas.dataset.name ?? "") : undefined))
        .catch(() => {});
    }
  });
  const cards = templates.map(({ name, about }) => {
    const canvas = el("canvas", { "data-name": name });
    watcher.observe(canvas);
    const start = async () => {
      await draft.act(`templates/${encodeURIComponent(name)}`).finally(() => box.close());
      stage.go("");
    };
    const summary = inWords(
      about
        .replace(/^[^:.]*: /, "")
        .replace(/(?<=\.) .*/, "")
        .replaceAll("-", "\u2011"),
    );
    return button([canvas, el("b", {}, inWords(name)), el("small", {}, summary)], start, {
      "aria-label": inWords(name),
    });
  });
  const box = dialog(
    "Start from a template",
    el(
      "div",
      { class: "row apart" },
      el(
        "small",
        {},
        "It takes the place of your draft. The screen changes only when you publish.",
      ),
      button("Cancel", () => box.close()),
    ),
    el("div", { class: "gallery" }, cards),
  );
  box.classList.add("templates");
}
