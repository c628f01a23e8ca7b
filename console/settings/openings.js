// Between a show's "mon-fri 09:00-18:00" and the rows of the form.

/** @typedef {{days: number[], from: string, to: string}} Opening  Monday is day 0 */

export const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const SHORT_DAYS = DAYS.map((day) => day.slice(0, 3).toLowerCase());

/** @param {string} text  in lower case */
function readDays(text) {
  const days = new Set();
  for (const [, first, last = first] of text.matchAll(
    /([a-z]{3})[a-z]*(?:\s*[-–]\s*([a-z]{3})[a-z]*)?/g,
  )) {
    const [start, end] = [SHORT_DAYS.indexOf(first), SHORT_DAYS.indexOf(last)];
    for (let i = 0; start >= 0 && i <= (end - start + 7) % 7; i++) days.add((start + i) % 7);
  }
  return [...DAYS.keys()].filter((day) => days.has(day) || !days.size);
}

/**
 * @param {string} line
 * @returns {Opening[]}
 */
export function readOpenings(line) {
  const text = line.normalize("NFKC").toLowerCase();
  /** @param {string} time */
  const plain = (time) => time.padStart(5, "0").replace("24:00", "00:00");
  return [...text.matchAll(/(\d\d?:\d\d)\s*[-–]\s*(\d\d?:\d\d)/g)].map(([, from, to]) => ({
    days: readDays(text),
    from: plain(from),
    to: plain(to),
  }));
}

/** @param {Opening} opening */
export function writeOpening({ days, from, to }) {
  const firsts = days.filter((day) => !days.includes(day - 1));
  const lasts = days.filter((day) => !days.includes(day + 1));
  const runs = firsts.map((first, i) =>
    [...new Set([SHORT_DAYS[first], SHORT_DAYS[lasts[i]]])].join("-"),
  );
  return `${runs.join(", ")} ${from}-${to === "00:00" ? "24:00" : to}`;
}
