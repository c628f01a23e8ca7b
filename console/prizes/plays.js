// How much the show is played, by day and by hour.
import { api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { empty, messageOf, notice } from "../lib/ui.js";
import { amount, count } from "../lib/words.js";
import { caveatNotice } from "./caveat.js";
import { chart } from "./chart.js";

/** @typedef {{rounds: number, taps: number, draws: number, wins: number}} Counts */
/** @typedef {{days: (Counts & {date: string})[], hours: (Counts & {hour: number})[]}} Plays */

const PERIODS = [7, 30, 90];

/** @type {{key: keyof Counts, title: string, noun: string}[]} */
const MEASURES = [
  { key: "draws", title: "Plays", noun: "play" },
  { key: "wins", title: "Wins", noun: "win" },
  { key: "rounds", title: "Timed rounds", noun: "round" },
  { key: "taps", title: "Touches", noun: "tap" },
];

/**
 * @param {string} date  the kiosk's own, whatever this device's zone
 * @param {Intl.DateTimeFormatOptions} options
 */
function nameDay(date, options) {
  return new Date(date).toLocaleDateString([], { ...options, timeZone: "UTC" });
}

/** @param {number} hour */
function nameHour(hour) {
  return new Date(hour * 3600e3).toLocaleTimeString([], { hour: "numeric", timeZone: "UTC" });
}

/** @param {Plays} plays */
function drawPlays({ days, hours }) {
  /** @param {keyof Counts} key */
  const total = (key) => days.reduce((sum, day) => sum + day[key], 0);
  // A show with no prizes has no draws, but is played all the same.
  const measure = MEASURES.find(({ key }) => total(key));
  if (!measure)
    return [empty("Nobody has played in this time", "Charts appear here once somebody does.")];
  const hasWins = measure.key === "draws";
  /** @param {import("./chart.js").Bar} bar */
  const describe = (bar) =>
    count(bar.plays, measure.noun) + (hasWins ? `, ${count(bar.wins, "win")}` : "");
  const byDay = days.map((day) => ({
    name: nameDay(day.date, { weekday: "long", day: "numeric", month: "long" }),
    tick: nameDay(
      day.date,
      days.length > 7 ? { day: "numeric", month: "short" } : { weekday: "short" },
    ),
    plays: day[measure.key],
    wins: day.wins,
  }));
  const byHour = hours.map((hour) => ({
    name: `${nameHour(hour.hour)} to ${nameHour(hour.hour + 1)}`,
    tick: nameHour(hour.hour),
    plays: hour[measure.key],
    wins: hour.wins,
  }));
  const totals = MEASURES.map(({ key, title }) => {
    const isCharted = key === measure.key || (hasWins && key === "wins");
    const swatch = isCharted && el("i", { class: key === "wins" ? "wins" : "plays" });
    return el("div", {}, el("dt", {}, swatch, title), el("dd", {}, amount(total(key))));
  });
  return [
    el("dl", { class: "totals" }, totals),
    el(
      "div",
      { class: "columns" },
      chart("By day", byDay, describe),
      chart("By hour", byHour, describe),
    ),
  ];
}

export function playsCard() {
  const body = el("div", { class: "stack" });
  const options = PERIODS.map((days) =>
    el("option", { value: days, selected: days === 30 }, `Last ${days} days`),
  );
  const period = el("select", { "aria-label": "Period" }, options);
  const refresh = async () => {
    const days = period.value;
    const content = await api("GET", `/api/prizes/plays?days=${days}`).then(
      (plays) => [caveatNotice(plays), ...drawPlays(plays)],
      (error) => notice("error", messageOf(error)),
    );
    if (days === period.value) fill(body, content);
  };
  period.onchange = refresh;
  const head = el("div", { class: "row apart" }, el("h2", {}, "Plays and wins"), period);
  return { element: el("section", { class: "card" }, head, body), refresh };
}
