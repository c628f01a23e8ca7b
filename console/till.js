// Till: look a code up, then redeem it.
import { ApiError, api } from "./lib/api.js";
import { el, fill, icon } from "./lib/dom.js";
import { ask, button, field, messageOf, notice } from "./lib/ui.js";
import { scan } from "./till/camera.js";
import { drawVerdict } from "./till/verdict.js";

/** @typedef {import("./till/verdict.js").Report} Report */

const LOST_REDEMPTION =
  "The kiosk did not answer, so it may have been redeemed. If checking again shows that it was " +
  "used just now, that was you.";

/**
 * A failure is a report too, so that it takes the place of the last customer's prize.
 * @param {"look-up" | "redeem"} verb
 * @param {string} code
 * @returns {Promise<Report>}
 */
async function askKiosk(verb, code, asCoupon = false) {
  try {
    return { code, ...(await api("POST", `/api/codes/${verb}`, { code, as_coupon: asCoupon })) };
  } catch (error) {
    const failure = error instanceof ApiError ? error : null;
    if (failure?.answer.verdict) return { code, ...failure.answer };
    const isLost = verb === "redeem" && failure?.status === 0;
    return { code, verdict: "unchecked", error: isLost ? LOST_REDEMPTION : messageOf(error) };
  }
}

class Till {
  constructor() {
    this.input = el("input", {
      placeholder: "XXXXX-XXXXX",
      autocapitalize: "characters",
      autocomplete: "off",
      autocorrect: "off",
      spellcheck: "false",
      enterkeyhint: "go",
    });
    this.stage = el("div", { class: "stage", "aria-live": "assertive" });
    /** Aborts when the stage moves on, which stops the camera and drops a late answer. */
    this.step = new AbortController();
    this.usesCamera = false;
  }

  /** @param {...import("./lib/dom.js").Child} children */
  show(...children) {
    this.step.abort();
    this.step = new AbortController();
    fill(this.stage, children);
    return this.step.signal;
  }

  /** @param {string} [failure] */
  rest(failure) {
    const start = button([icon("camera"), "Scan with the camera"], () => this.film(), {
      class: "primary",
    });
    const hint = el("p", { class: "muted" }, "A plugged-in scanner works too: just scan.");
    this.usesCamera = false;
    this.show(
      el(
        "div",
        { class: "card ready" },
        icon("scan"),
        failure && notice("error", failure),
        start,
        hint,
      ),
    );
    // On a phone, this would bring the keyboard up.
    if (matchMedia("(hover: hover)").matches) this.input.focus();
  }

  async film() {
    const video = el("video", { playsinline: true, "aria-label": "The camera's view" });
    const stop = button("Stop the camera", () => this.rest());
    const hint = el("p", {}, "Hold the QR code inside the frame.");
    const signal = this.show(
      el("div", { class: "card filming" }, el("div", { class: "finder" }, video), hint, stop),
    );
    stop.focus({ preventScroll: true });
    try {
      const text = await scan(video, signal);
      if (signal.aborted) return;
      this.usesCamera = true;
      if (text) this.check(text);
      else this.rest();
    } catch (error) {
      if (!signal.aborted) this.rest(messageOf(error));
    }
  }

  /** @param {string} code */
  async check(code) {
    const signal = this.show(el("div", { class: "card ready" }, "Checking…"));
    const report = await askKiosk("look-up", code);
    if (!signal.aborted) this.present(report);
  }

  /** @param {Report} report */
  async redeem({ code, verdict, label }) {
    const asCoupon = verdict === "no_prize";
    const question = el(
      "p",
      {},
      `Only if your shop gives something for “${label}”. The code then stops working.`,
    );
    if (
      asCoupon &&
      !(await ask({ title: "Is this a coupon?", verb: "Redeem the coupon" }, question))
    )
      return;
    // Whatever has been scanned meanwhile, the cashier must hear how this one went.
    this.present(await askKiosk("redeem", code, asCoupon));
  }

  /** @param {Report} report */
  present(report) {
    const { verdict, code } = report;
    const next = () => (this.usesCamera ? this.film() : this.rest());
    const correct = () => {
      this.input.value = code;
      this.input.focus();
    };
    const panel = drawVerdict(
      report,
      verdict === "good" && button("Redeem", () => this.redeem(report), { class: "redeem" }),
      ["unchecked", "unsure"].includes(verdict) && button("Check again", () => this.check(code)),
      verdict === "unknown" && !this.usesCamera && button("Correct the code", correct),
      button(verdict === "good" ? "Not now" : "Next code", next, { class: "next" }),
      verdict === "no_prize" &&
        button("Use as a coupon…", () => this.redeem(report)),
    );
    this.show(panel);
    // Never on "Redeem": some scanners send Enter twice. Nor away from a code that is arriving.
    if (!this.input.value) panel.focus();
  }

  /** @param {Event} event */
  submit(event) {
    event.preventDefault();
    const code = this.input.value.trim();
    this.input.value = "";
    if (!code) return;
    this.usesCamera = false;
    this.check(code);
  }

  /**
   * A scanner types wherever the focus is, so a character always goes to the box.
   * @param {KeyboardEvent} event
   */
  catchKey(event) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (/^\S$/u.test(event.key) && !isShortcut) this.input.focus();
  }
}

/**
 * @param {HTMLElement} view
 * @param {import("./main.js").Visit} visit
 */
export function open(view, { signal }) {
  const till = new Till();
  const entry = el(
    "form",
    { class: "entry", onsubmit: (event) => till.submit(event) },
    field("Prize code", till.input),
    el("button", {}, "Check"),
  );
  fill(view, el("h1", {}, "Till"), entry, till.stage);
  addEventListener("keydown", (event) => till.catchKey(event), { signal });
  signal.addEventListener("abort", () => till.step.abort());
  till.rest();
}
