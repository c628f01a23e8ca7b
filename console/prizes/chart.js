// A bar chart of plays, with the wins among them.
import { el, fill } from "../lib/dom.js";
import { amount } from "../lib/words.js";

/** @typedef {{name: string, tick: string, plays: number, wins: number}} Bar */

const MAX_TICKS = 6;

/**
 * A round number, no less than `most`, whose half is whole.
 * @param {number} most
 */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  const tops = [1, 2, 3, 4, 6, 8, 10].map((step) => step * unit);
  return tops.find((top) => top >= most && top % 2 === 0) ?? most;
}

/**
 * @param {string} kind
 * @param {number} share
 */
function block(kind, share) {
  const element = el("i", { class: kind, hidden: !share });
  element.style.height = `${100 * share}%`;
  return element;
}

/**
 * Pointing at a bar, or the arrow keys, read out its figures.
 * @param {string} title
 * @param {Bar[]} bars
 * @param {(bar: Bar) => string} describe
 */
export function chart(title, bars, describe) {
  const most = Math.max(...bars.map((bar) => bar.plays));
  const top = ceiling(most);
  const every = Math.ceil(bars.length / (bars.length > 7 ? MAX_TICKS : 7));
  const readout = el("p", { class: "muted", "aria-hidden": "true" });
  const columns = bars.map((bar, index) =>
    el(
      "div",
      { onpointerenter: () => select(index) },
      block("plays", bar.plays / top),
      block("wins", bar.wins / top),
      index % every === 0 && el("span", {}, bar.tick),
    ),
  );
  const range = { role: "slider", "aria-valuemin": 0, "aria-valuemax": bars.length - 1 };
  const plot = el("div", { class: "plot", tabindex: 0, "aria-label": title, ...range }, columns);
  let chosen = 0;
  /** @param {number} index */
  const select = (index) => {
    columns[chosen].classList.remove("chosen");
    chosen = Math.max(0, Math.min(bars.length - 1, index));
    columns[chosen].classList.add("chosen");
    const words = `${bars[chosen].name}: ${describe(bars[chosen])}`;
    fill(readout, words);
    plot.setAttribute("aria-valuenow", `${chosen}`);
    plot.setAttribute("aria-valuetext", words);
  };
  plot.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -bars.length, End: bars.length }[event.key];
    if (!step) return;
    event.preventDefault();
    select(chosen + step);
  };
  select(bars.findIndex((bar) => bar.plays === most));
  const scale = [top, top / 2, 0].map((number) => el("span", {}, amount(number)));
  return el(
    "figure",
    { class: "chart" },
    el("figcaption", {}, el("h3", {}, title), readout),
    el("div", { class: "scale", "aria-hidden": "true" }, scale),
    plot,
  );
}
