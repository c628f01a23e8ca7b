// The kiosk's clock and time zone.
import { api, poll } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { button, card, field, form, messageOf, notice, onChange, toast } from "../lib/ui.js";
import { span } from "../lib/words.js";

/** @typedef {{now: number, zone: string, trusted: boolean, from_network: boolean, can_set: boolean}} Clock */

const REFRESH_MS = 10000;
const NOTICEABLE_SECONDS = 90;

/** @param {Clock} clock */
function describeTime({ now, zone }) {
  const date = new Date(now * 1000);
  /** @param {string} timeZone */
  const within = (timeZone) =>
    date.toLocaleString([], { dateStyle: "full", timeStyle: "short", timeZone });
  try {
    return within(zone);
  } catch {
    // The kiosk may know a zone that this browser does not.
    return `${within("UTC")} UTC`;
  }
}

/**
 * @param {Clock} clock
 * @returns {["good" | "warning", string]}
 */
function judge(clock) {
  const ahead = clock.now - Date.now() / 1000;
  if (Math.abs(ahead) > NOTICEABLE_SECONDS)
    return [
      "warning",
      `It is ${span(Math.abs(ahead))} ${ahead > 0 ? "ahead of" : "behind"} this device.`,
    ];
  if (clock.from_network) return ["good", "It keeps time from the network."];
  if (clock.trusted) return ["good", "It agrees with this device."];
  return ["warning", "The kiosk is not sure of this, so it ignores opening hours and campaigns."];
}

/**
 * @param {Clock} clock
 * @param {(clock: Clock) => void} draw
 */
async function zoneForm(clock, draw) {
  if (!clock.can_set)
    return el(
      "p",
      { class: "muted" },
      `Its time zone is ${clock.zone}, which cannot be changed from here.`,
    );
  /** @type {{zones: string[]}} */
  const { zones } = await api("GET", "/api/clock/zones");
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const suggested = [clock.zone, ...zones.filter((zone) => zone === own)];
  const options = [...new Set([...suggested, ...zones])].map((zone) =>
    el(
      "option",
      { value: zone },
      zone.replaceAll("_", " ") + (zone === own ? " (this device)" : ""),
    ),
  );
  const menu = el("select", {}, options);
  const save = async () => {
    draw(await api("PUT", "/api/clock/zone", { zone: menu.value }));
    toast("The time zone is saved.");
  };
  return form(
    save,
    el(
      "div",
      { class: "inline" },
      field("Time zone", menu),
      el("button", { class: "primary" }, "Save"),
    ),
  );
}

/** @param {AbortSignal} signal */
export function clockCard(signal) {
  const time = el("p", { class: "time" });
  const verdict = el("div");
  const zone = el("div");
  const drawVerdict = onChange((/** @type {["good" | "warning" | "error", string]} */ words) =>
    fill(verdict, notice(...words)),
  );
  /** @param {Clock} clock */
  const draw = (clock) => {
    fill(time, describeTime(clock));
    drawVerdict(judge(clock));
  };
  const set = button("Set the clock from this device", async () => {
    draw(await api("PUT", "/api/clock", { now: Math.round(Date.now() / 1000) }));
    toast("The clock is set.");
  });
  const refresh = async () => {
    const clock = await api("GET", "/api/clock", undefined, { signal });
    draw(clock);
    if (!zone.hasChildNodes()) fill(zone, await zoneForm(clock, draw));
  };
  poll(signal, REFRESH_MS, refresh, (error) => drawVerdict(["error", messageOf(error)]));
  return card("Clock", time, verdict, el("div", {}, set), zone);
}
