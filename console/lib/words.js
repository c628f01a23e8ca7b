// Numbers and times, as people say them.

/** @param {number} number */
export function amount(number) {
  return number.toLocaleString();
}

/**
 * @param {number} number
 * @param {string} noun  one that takes an s
 */
export function count(number, noun) {
  return `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * In its largest unit: "3 hours".
 * @param {number} seconds
 */
export function span(seconds) {
  if (seconds >= 2 * 86400) return count(Math.round(seconds / 86400), "day");
  if (seconds >= 2 * 3600) return count(Math.round(seconds / 3600), "hour");
  if (seconds >= 60) return count(Math.round(seconds / 60), "minute");
  return count(Math.round(seconds), "second");
}

/**
 * "today at 14:02", or the date, in this device's time zone.
 * @param {number} seconds  since 1970
 */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? "today" : date.toLocaleDateString([], { dateStyle: "medium" });
  return `${day} at ${date.toLocaleTimeString([], { timeStyle: "short" })}`;
}

/**
 * A name from a show, for a button: drum_roll is "Drum roll".
 * @param {string} name
 */
export function titleOf(name) {
  return name.replace(/[_-]+/g, " ").replace(/^./u, (letter) => letter.toUpperCase());
}

/**
 * One of the daemon's messages, standing by itself, without the technical cause on its second line.
 * @param {string} message
 */
export function sentence(message) {
  return `${message.replace(/\n[^]*/, "").replace(/^./u, (letter) => letter.toUpperCase())}.`;
}
