// Reports, backup and restore.
import { ApiError, api, request } from "../lib/api.js";
import { el, icon } from "../lib/dom.js";
import { ask, button, card, notice, saveFile, toast } from "../lib/ui.js";

/**
 * Not a plain link, with which a browser would save a failure as if it were the file.
 * @param {string} label
 * @param {string} path
 */
function downloadButton(label, path) {
  return button([icon("download"), label], async () => {
    const response = await request("GET", path, undefined, { patience: 0 });
    const name = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "");
    saveFile(await response.blob(), name?.[1] ?? "");
  });
}

export function reportsCard() {
  return card(
    "Spreadsheets",
    el(
      "p",
      { class: "muted" },
      "CSV files for Excel or Numbers. Keep “Every play” private: it has unused codes.",
    ),
    el(
      "div",
      { class: "row" },
      downloadButton("Every play", "/api/prizes/export?table=wins"),
      downloadButton("By day", "/api/prizes/export?table=days"),
      downloadButton("By hour", "/api/prizes/export?table=hours"),
    ),
  );
}

/**
 * @param {File} file
 * @returns {Promise<boolean>} whether it was restored
 */
async function restore(file) {
  let loss = "";
  const gently = () =>
    api("POST", "/api/prizes/restore", file).catch((error) => {
      if (!(error instanceof ApiError && error.answer.needs_force)) throw error;
      loss = error.message;
    });
  const what = el("p", {}, `The kiosk's stock, codes and scores become those in “${file.name}”.`);
  if (!(await ask({ title: "Restore this backup?", verb: "Restore", action: gently }, what)))
    return false;
  const action = () => api("POST", "/api/prizes/restore?force=true", file);
  const question = {
    title: "This backup is out of date",
    verb: "Restore anyway",
    danger: true,
    action,
  };
  return !loss || ask(question, notice("warning", loss));
}

/** @param {() => unknown} refresh */
export function backupCard(refresh) {
  const picker = el("input", { type: "file", hidden: true });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    picker.value = "";
    if (!file || !(await restore(file))) return;
    toast("The backup is restored.");
    refresh();
  };
  return card(
    "Backup",
    el(
      "p",
      { class: "muted" },
      "The stock, every code and the scores, in case the kiosk is lost or broken.",
    ),
    el(
      "div",
      { class: "row" },
      downloadButton("Back up", "/api/prizes/backup"),
      button([icon("upload"), "Restore…"], () => picker.click()),
    ),
    picker,
  );
}
