// Values of the scene language, as JavaScript holds them and as people type them.

/** @param {unknown} value */
export function isGroup(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Keys match in any letter case.
 * @param {any} group
 * @param {string} key
 */
export function spelling(group, key) {
  return Object.keys(isGroup(group) ? group : {}).find((each) => each.toLowerCase() === key) ?? key;
}

/**
 * @param {any} group
 * @param {string} key
 * @param {boolean} [exactly]  for names, whose letter case counts
 * @returns {any}
 */
export function member(group, key, exactly) {
  const written = exactly ? key : spelling(group, key);
  return isGroup(group) && Object.hasOwn(group, written) ? group[written] : undefined;
}

/**
 * @param {unknown} value
 * @param {number} count
 * @returns {value is number[]}
 */
export function isNumbers(value, count) {
  return Array.isArray(value) && value.length === count && value.every(Number.isFinite);
}

/**
 * A number if it is one, with a decimal point or comma; else the text, for the engine to judge.
 * @param {string} text
 */
export function readNumber(text) {
  const plain = text.trim().replace(/^([-+]?\d+),(\d\d?)$/, "$1.$2");
  return plain && Number.isFinite(Number(plain)) ? Number(plain) : text.trim();
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function write(value) {
  return Array.isArray(value) ? `(${value.map(write).join(", ")})` : JSON.stringify(value);
}

/**
 * The reverse of `write`. One word or formula may go without its quotes.
 * @param {string} text
 * @returns {unknown}
 */
export function read(text) {
  if (!/^\s*[("]/.test(text)) return readNumber(text);
  const brackets = /** @type {Record<string, string>} */ ({ "(": "[", ")": "]" });
  try {
    return JSON.parse(text.replace(/"(?:\\.|[^"\\])*"|[()]/g, (part) => brackets[part] ?? part));
  } catch {
    throw new Error('Check the brackets, commas and quotes. A list looks like (1, 2, "word").');
  }
}

/** @param {string} name */
export function inWords(name) {
  return name.replace(/[_-]/g, " ").replace(/^./, (letter) => letter.toUpperCase());
}

/** @param {number} bytes */
export function sizeInWords(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
