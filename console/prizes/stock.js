// What is left of each prize, its odds, and restocking.
import { api } from "../lib/api.js";
import { el, icon } from "../lib/dom.js";
import { ask, button, card, empty, field, toast } from "../lib/ui.js";
import { amount, titleOf } from "../lib/words.js";

/**
 * @typedef {object} Prize
 * @property {string} pool
 * @property {string} name
 * @property {string} label
 * @property {boolean} offered
 * @property {boolean} shared
 * @property {boolean} elsewhere
 * @property {number | null} group_won
 * @property {number | null} group_redeemed
 * @property {number} won
 * @property {number} won_today
 * @property {number} redeemed
 * @property {number | null} stock
 * @property {number | null} left
 * @property {number | null} per_day
 * @property {number} weight
 * @property {number} chance
 */

/** As on the Now page: a tenth or less. */
const LOW_SHARE = 0.1;

/** @param {Prize} prize */
function drawBadge(prize) {
  const { offered, stock, left, weight, per_day: perDay, won_today: today } = prize;
  /** @type {[boolean, string, string][]} */
  const states = [
    [prize.elsewhere, "", "On other kiosks"],
    [!offered, "", "No longer offered"],
    [prize.shared && prize.group_won === null, "error", "Not in a group"],
    [left === 0, "error", "Run out"],
    [weight === 0, "", "Paused"],
    [perDay !== null && today >= perDay, "warning", "Gone for today"],
    [left !== null && left <= LOW_SHARE * (stock ?? 0), "warning", "Running low"],
  ];
  const state = states.find(([applies]) => applies);
  return state && el("span", { class: `badge ${state[1]}` }, state[2]);
}

/** @param {number} chance */
function describeOdds(chance) {
  const notation = chance < 1e-5 ? "compact" : "standard";
  return chance && chance < 0.01
    ? `1 in ${Math.round(1 / chance).toLocaleString([], { notation })}`
    : chance.toLocaleString([], { style: "percent", maximumFractionDigits: 1 });
}

/**
 * @param {Prize} prize
 * @param {() => Promise<void>} refresh
 */
async function restock({ pool, name, label, left }, refresh) {
  const input = el("input", { type: "number", min: 1, required: true, inputmode: "numeric" });
  const action = async () => {
    const added = input.valueAsNumber;
    const answer = await api("POST", "/api/prizes/restock", { pool, name, amount: added });
    toast(`Added ${amount(added)}. There are now ${amount(answer.left)} left.`);
  };
  const hint = `They are added to the ${amount(left ?? 0)} left. Any daily limit stays as it is.`;
  await ask(
    { title: `Restock “${label}”`, verb: "Add to stock", action },
    field("How many more?", input, hint),
  );
  await refresh();
}

/**
 * @param {Prize} prize
 * @param {() => Promise<void>} refresh
 */
function drawPrize(prize, refresh) {
  const { label, stock, left, per_day: perDay } = prize;
  const figures = [
    ["Chance", describeOdds(prize.chance)],
    ["Won today", amount(prize.won_today) + (perDay === null ? "" : ` of ${amount(perDay)}`)],
    ["Won in all", amount(prize.won)],
    ["Redeemed", amount(prize.redeemed)],
  ];
  if ((prize.group_won ?? 0) > prize.won)
    figures.push(
      ["Won at all kiosks", amount(prize.group_won ?? 0)],
      ["Redeemed at all kiosks", amount(prize.group_redeemed ?? 0)],
    );
  const where = prize.shared ? " for all kiosks" : prize.group_won === null ? "" : " on this kiosk";
  const unlimited = prize.elsewhere && !prize.shared ? "Not shared" : "No limit";
  const supply =
    stock === null || left === null
      ? [el("span", { class: "muted" }, perDay === null ? unlimited : `A daily limit only${where}`)]
      : [
          el("span", {}, el("b", {}, amount(left)), ` left of ${amount(stock)}${where}`),
          el("progress", { max: stock || 1, value: left, "aria-hidden": "true" }),
        ];
  const attributes = { "aria-label": `Restock ${label}`, value: `${prize.pool} ${prize.name}` };
  return el(
    "li",
    {},
    el("div", { class: "row" }, el("h3", { dir: "auto" }, label), drawBadge(prize)),
    el("div", { class: "supply" }, supply),
    el(
      "dl",
      {},
      figures.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
    ),
    stock !== null &&
      prize.offered &&
      button([icon("plus"), "Restock"], () => restock(prize, refresh), attributes),
  );
}

/**
 * A card for each pool.
 * @param {Prize[]} prizes
 * @param {() => Promise<void>} refresh
 */
export function drawStock(prizes, refresh) {
  const edit = () => el("a", { href: "#show" }, "Show");
  if (!prizes.length)
    return [
      card(
        "Stock",
        empty(
          "This show has no prizes",
          "To give some away, start from a prize game under ",
          edit(),
          ".",
        ),
      ),
    ];
  const pools = [...new Set(prizes.map((prize) => prize.pool))];
  return pools.map((pool, index) =>
    card(
      pools.length > 1 ? `Stock: ${titleOf(pool)}` : "Stock",
      el(
        "ul",
        { class: "stock" },
        prizes.filter((prize) => prize.pool === pool).map((prize) => drawPrize(prize, refresh)),
      ),
      index === pools.length - 1 &&
        el(
          "small",
          {},
          "When one runs out, the others share its chance. Change prizes and odds under ",
          edit(),
          ".",
        ),
    ),
  );
}
