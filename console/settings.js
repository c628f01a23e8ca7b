// Settings: people, hours, the screen and the clock.
import { api } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { button, card, messageOf, notice } from "./lib/ui.js";
import { clockCard } from "./settings/clock.js";
import { peopleCard } from "./settings/people.js";
import { showCards } from "./settings/show.js";

function calibration() {
  const outcome = el("div", { role: "alert" });
  const start = button("Calibrate touch", async () => {
    fill(outcome, notice("warning", "Go to the kiosk, and touch each of the five targets."));
    try {
      const { message } = await api("POST", "/api/calibrate", undefined, { patience: 0 });
      fill(outcome, notice("good", message));
    } catch (error) {
      fill(outcome, notice("error", messageOf(error)));
    }
  });
  const hint = el(
    "p",
    { class: "muted" },
    "If touches land in the wrong place, calibrate. Targets then appear on the kiosk.",
  );
  return [hint, el("div", {}, start), outcome];
}

/**
 * @param {HTMLElement} view
 * @param {import("./main.js").Visit} visit
 */
export function open(view, visit) {
  const { hours, campaigns, rotation } = showCards();
  const screen = card("Screen and touch", rotation, calibration());
  fill(
    view,
    el("h1", {}, "Settings"),
    el(
      "div",
      { class: "columns" },
      el("div", { class: "stack" }, peopleCard(visit), hours, campaigns),
      el("div", { class: "stack" }, clockCard(visit.signal), screen),
    ),
  );
}
