// Prizes: the stock, the charts and the files.
import { api, poll } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { notice, onChange } from "./lib/ui.js";
import { caveatNotice } from "./prizes/caveat.js";
import { backupCard, reportsCard } from "./prizes/files.js";
import { playsCard } from "./prizes/plays.js";
import { drawStock } from "./prizes/stock.js";

/** @typedef {{prizes: import("./prizes/stock.js").Prize[], caveat?: string}} Stock */

const REFRESH_MS = 5000;

/**
 * @param {HTMLElement} view
 * @param {import("./main.js").Visit} visit
 */
export function open(view, { signal }) {
  const stock = el("div", { class: "stack" });
  const plays = playsCard();
  const draw = onChange((/** @type {Stock | string} */ answer) => {
    const focused = [...stock.querySelectorAll("button")].find((each) => each.matches(":focus"));
    if (typeof answer === "string") fill(stock, notice("error", answer));
    else fill(stock, caveatNotice(answer), drawStock(answer.prizes, refresh));
    for (const each of stock.querySelectorAll("button"))
      if (each.value === focused?.value) each.focus({ preventScroll: true });
    // Counting plays is the slower, and every draw shows in the stock.
    plays.refresh();
  });
  /** @returns {Promise<void>} */
  const refresh = async () => draw(await api("GET", "/api/prizes", undefined, { signal }));
  const files = el("div", { class: "columns" }, reportsCard(), backupCard(refresh));
  fill(view, el("h1", {}, "Prizes"), stock, plays.element, files);
  poll(signal, REFRESH_MS, refresh, (error) => draw(error.message));
}
