// What the till says of a code. Each verdict has its own words, sign and border, as well as colour.
import { el, icon } from "../lib/dom.js";
import { moment, sentence } from "../lib/words.js";

/**
 * @typedef {object} Report
 * @property {string} verdict
 * @property {string} code
 * @property {string} [label]
 * @property {number} [won_at]
 * @property {number | null} [redeemed_at]
 * @property {string} [error]  why it could not be checked
 * @property {string} [doubt]  why a group of kiosks cannot be sure of it
 */

/** @type {Record<string, {sign: import("../lib/dom.js").IconName, title: string, advice: string}>} */
const VERDICTS = {
  good: { sign: "gift", title: "A winner", advice: "Redeem it, then hand it over." },
  redeemed: {
    sign: "tick",
    title: "Redeemed",
    advice: "Hand it over",
  },
  used: { sign: "cross", title: "Already used", advice: "Do not hand anything over." },
  no_prize: {
    sign: "dash",
    title: "No prize, or a coupon",
    advice: "It is not from the stock. If these words promise something, use it as a coupon.",
  },
  void: {
    sign: "cross",
    title: "Cancelled",
    advice: "It never reached the screen, so the prize went back into stock.",
  },
  unknown: {
    sign: "question",
    title: "Unknown code",
    advice: "No win with this code is known. Check each character.",
  },
  unsure: {
    sign: "warning",
    title: "Cannot be sure",
    advice: "It may have been used at another till. Do not hand anything over yet.",
  },
  unchecked: {
    sign: "warning",
    title: "Cannot check it",
    advice: "Do not hand anything over yet.",
  },
};

const MAX_CODE_SHOWN = 40;

/**
 * @param {Report} report
 * @param {...import("../lib/dom.js").Child} buttons
 */
export function drawVerdict(report, ...buttons) {
  const verdict = report.verdict in VERDICTS ? report.verdict : "unchecked";
  const { sign, title, advice } = VERDICTS[verdict];
  const { code, label, won_at: won, redeemed_at: redeemed } = report;
  return el(
    "section",
    { class: "verdict", "data-verdict": verdict, tabindex: -1 },
    el("div", { class: "sign" }, icon(sign)),
    el("h2", {}, title),
    label && el("p", { class: "prize", dir: "auto" }, label),
    verdict === "used" && redeemed
      ? el("strong", {}, `It was redeemed ${moment(redeemed)}.`)
      : null,
    verdict === "unchecked" && report.error && el("strong", {}, report.error),
    el("p", { class: "advice" }, advice),
    report.doubt && el("p", {}, sentence(report.doubt)),
    el(
      "p",
      { class: "facts" },
      el("code", {}, code.length > MAX_CODE_SHOWN ? `${code.slice(0, MAX_CODE_SHOWN)}…` : code),
      won ? ` · played ${moment(won)}` : null,
    ),
    el("div", { class: "stack" }, buttons),
  );
}
