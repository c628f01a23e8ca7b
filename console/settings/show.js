// The settings that are kept in the show's own file: hours, campaigns and rotation.
import { api } from "../lib/api.js";
import { el, fill, icon } from "../lib/dom.js";
import { button, card, field, form, messageOf, notice, toast } from "../lib/ui.js";
import { titleOf } from "../lib/words.js";
import { DAYS, writeOpening } from "./openings.js";

/** @typedef {{from: string, to: string, start: string}} Campaign */

/**
 * @typedef {object} Settings
 * @property {string} revision
 * @property {string[]} open
 * @property {import("./openings.js").Opening[]} openings
 * @property {Campaign[]} campaigns
 * @property {number | null} rotate
 * @property {string[]} scenes
 */

/** @typedef {(changes: Partial<Settings>, done: string) => Promise<void>} Save */

const PATH = "/api/show/settings";

const ROTATIONS = [
  ["", "As the screen says"],
  ["0", "Not turned"],
  ["90", "A quarter turn to the right"],
  ["180", "Upside down"],
  ["270", "A quarter turn to the left"],
];

/**
 * A form of rows that can be added and removed.
 * @template T
 * @param {object} list
 * @param {string} list.noun
 * @param {string} list.none  what it means to have no rows
 * @param {T[]} list.items
 * @param {T} list.fresh
 * @param {(item: T) => {fields: HTMLElement[], read: () => T}} list.draw
 * @param {(items: T[]) => Promise<void>} list.save
 */
function listForm({ noun, none, items, fresh, draw, save }) {
  /** @type {Map<HTMLElement, () => T>} */
  const readers = new Map();
  const rows = el("div", { class: "stack rows" });
  /** @param {T} item */
  const append = (item) => {
    const { fields, read } = draw(item);
    const remove = () => {
      readers.delete(row);
      row.remove();
      add.focus();
    };
    const row = el(
      "fieldset",
      {},
      fields,
      button(icon("cross"), remove, { class: "quiet", "aria-label": "Remove" }),
    );
    readers.set(row, read);
    rows.append(row);
    return row;
  };
  const add = button([icon("plus"), `Add ${noun}`], () =>
    append(fresh).querySelector("input")?.focus(),
  );
  items.forEach(append);
  return form(
    () => save([...readers.values()].map((read) => read())),
    rows,
    el("p", { class: "none" }, none),
    el("div", { class: "row apart" }, add, el("button", { class: "primary" }, "Save")),
  );
}

/** @param {import("./openings.js").Opening} opening */
function drawOpening(opening) {
  const boxes = DAYS.map((day, i) =>
    el("input", { type: "checkbox", "aria-label": day, checked: opening.days.includes(i) }),
  );
  const chips = boxes.map((box, i) => el("label", {}, box, el("span", {}, DAYS[i].slice(0, 3))));
  const from = el("input", { type: "time", required: true, value: opening.from });
  const to = el("input", { type: "time", required: true, value: opening.to });
  const read = () => {
    const days = [...DAYS.keys()].filter((day) => boxes[day].checked);
    if (!days.length) throw new Error("Choose at least one day for each time, or remove it.");
    return { days, from: from.value, to: to.value };
  };
  return {
    fields: [
      el("div", { class: "days" }, chips),
      el("div", { class: "pair" }, field("Opens", from), field("Closes", to)),
    ],
    read,
  };
}

/**
 * @param {Settings} settings
 * @param {Save} save
 */
function hoursForm(settings, save) {
  return listForm({
    noun: "hours",
    none: "Always open",
    items: settings.openings,
    fresh: { days: [0, 1, 2, 3, 4], from: "09:00", to: "18:00" },
    draw: drawOpening,
    save: (openings) => save({ open: openings.map(writeOpening) }, "The opening hours are saved."),
  });
}

/**
 * @param {Settings} settings
 * @param {Save} save
 */
function campaignsForm({ campaigns, scenes }, save) {
  /** @param {string} date  in a show, it may be 2027-2-6 */
  const dateInput = (date) =>
    el("input", { type: "date", required: true, value: `${date}`.replace(/\b\d\b/g, "0$&") });
  /** @param {Campaign} campaign */
  const draw = (campaign) => {
    const [from, to] = [dateInput(campaign.from), dateInput(campaign.to)];
    const options = [...new Set([...scenes, campaign.start])].map((name) =>
      el("option", { value: name, selected: name === campaign.start }, titleOf(`${name}`)),
    );
    const start = el("select", {}, options);
    const read = () => {
      if (to.value < from.value) throw new Error("A campaign cannot end before it begins.");
      return { from: from.value, to: to.value, start: start.value };
    };
    return {
      fields: [
        field("Start with the scene", start),
        el("div", { class: "pair" }, field("First day", from), field("Last day", to)),
      ],
      read,
    };
  };
  return listForm({
    noun: "a campaign",
    none: "No campaigns",
    items: campaigns,
    fresh: { from: "", to: "", start: scenes[0] },
    draw,
    save: (all) => save({ campaigns: all }, "The campaigns are saved."),
  });
}

/**
 * @param {Settings} settings
 * @param {Save} save
 */
function rotationForm({ rotate }, save) {
  const options = ROTATIONS.map(([value, name]) =>
    el("option", { value, selected: value === `${rotate ?? ""}` }, name),
  );
  const menu = el("select", {}, options);
  return form(
    () => save({ rotate: menu.value ? Number(menu.value) : null }, "The rotation is saved."),
    el(
      "div",
      { class: "inline" },
      field("Turn the picture", menu),
      el("button", { class: "primary" }, "Save"),
    ),
  );
}

export function showCards() {
  const parts = [hoursForm, campaignsForm, rotationForm].map((draw) => ({ draw, body: el("div") }));
  let revision = "";
  /** @param {Settings} settings */
  const drawAll = (settings) => {
    revision = settings.revision;
    for (const { draw, body } of parts) fill(body, draw(settings, save));
  };
  /** @type {Save} */
  const save = async (changes, done) => {
    try {
      ({ revision } = await api("PUT", PATH, { revision, ...changes }, { patience: 0 }));
      toast(done);
    } catch (error) {
      const theirs = await api("GET", PATH).catch(() => null);
      if (!theirs || theirs.revision === revision) throw error;
      drawAll(theirs);
      toast(messageOf(error), "error");
    }
  };
  api("GET", PATH).then(drawAll, (error) => {
    for (const { body } of parts) fill(body, notice("error", messageOf(error)));
  });
  /** @param {string} text */
  const hint = (text) => el("p", { class: "muted" }, text);
  return {
    hours: card(
      "Opening hours",
      hint("Outside them the screen is off and silent. They may run past midnight."),
      parts[0].body,
    ),
    campaigns: card(
      "Campaigns",
      hint("Between two dates, the show starts at another scene."),
      parts[1].body,
    ),
    rotation: parts[2].body,
  };
}
