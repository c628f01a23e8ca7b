// Why a group's figures are old, or not whole.
import { notice } from "../lib/ui.js";
import { sentence } from "../lib/words.js";

/** @param {{caveat?: string}} answer */
export function caveatNotice({ caveat }) {
  return caveat ? notice("warning", sentence(caveat)) : null;
}
