// Builds elements. A string always becomes text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Replaces what is in `parent`.
 * @param {Element} parent
 * @param {...(Child | Child[])} children  false, null and undefined are left out
 */
export function fill(parent, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  parent.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (typeof value === "string" || typeof value === "number")
      element.setAttribute(name, `${value}`);
  }
  fill(element, ...children);
  return element;
}

/**
 * `el("button", { class: "primary", disabled: true, onclick: save }, "Save")`
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  screen: "M3 5h18v11H3zM8 20h8M12 16v4",
  scan: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M7 12h10",
  gift: "M3 8h18v4H3zM5 12v8h14v-8M12 8v12M12 8C10 2 5 4 8 8M12 8c2-6 7-4 4 0",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  sliders: "M4 7h16M4 17h16M9 4v6M15 14v6",
  tick: "M5 13l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  question: "M8 8.5a4 4 0 1 1 6 3.5c-1.5 1-2 1.5-2 3M12 19.5v.01",
  dash: "M6 12h12",
  warning: "M12 3.5l10 17H2zM12 10v4.5M12 17.5v.01",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 .01 0",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  plus: "M12 5v14M5 12h14",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/**
 * Adds a style sheet, once.
 * @param {string} href
 * @returns {Promise<unknown>} settles when it applies
 */
export function loadStyle(href) {
  if (document.querySelector(`link[href="${href}"]`)) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const onerror = () => {
      link.remove();
      reject(new Error("The page could not be loaded."));
    };
    const link = el("link", { rel: "stylesheet", href, onload: resolve, onerror });
    document.head.append(link);
  });
}
