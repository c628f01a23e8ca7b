// From a row of the form to a show's "mon-fri 09:00-18:00". The kiosk does the reverse.

/** @typedef {{days: number[], from: string, to: string}} Opening  Monday is day 0 */

export const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const SHORT_DAYS = DAYS.map((day) => day.slice(0, 3).toLowerCase());

/** @param {Opening} opening */
export function writeOpening({ days, from, to }) {
  const firsts = days.filter((day) => !days.includes(day - 1));
  const lasts = days.filter((day) => !days.includes(day + 1));
  const runs = firsts.map((first, i) =>
    [...new Set([SHORT_DAYS[first], SHORT_DAYS[lasts[i]]])].join("-"),
  );
  return `${runs.join(", ")} ${from}-${to === "00:00" ? "24:00" : to}`;
}
