// Finding entries by name: a folder's own, and the titles further down.
import { messageOf } from "../dom.js";
import { nameOf, parentOf, pathOf, trailOf } from "./address.js";
import { seriesBelow } from "./listings.js";

/** @typedef {import("./listings.js").Entry & {within?: string}} Found `within` names the folders on the way to it. */

/** Searching ignores case, accents and character width. @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** @param {string} typed */
export const wordsIn = (typed) => folded(typed).split(/\s+/).filter(Boolean);

/** Gives what matches all words. Some of them may name a folder on the way, but not all. @param {Found[]} entries */
export function finderOf(entries) {
  const all = entries.map((entry) => ({ entry, name: folded(entry.name), within: folded(entry.within ?? "") }));
  return (/** @type {string[]} */ words) =>
    all
      .filter(({ name }) => words.some((word) => name.includes(word)))
      .filter(({ name, within }) => words.every((word) => name.includes(word) || within.includes(word)))
      .map(({ entry }) => entry);
}

/** The titles that lie deeper than a folder's own entries. */
export class DeeperTitles {
  find = finderOf([]);
  /** @type {"unasked" | "asking" | "lacking" | "whole"} */
  state = "unasked";
  /** Why some are lacking. */
  problem = "";
  #path;
  #signal;

  /** @param {string} path @param {AbortSignal} signal */
  constructor(path, signal) {
    this.#path = path;
    this.#signal = signal;
  }

  /** Never rejects. */
  async ask() {
    this.state = "asking";
    try {
      const { entries, complete } = await seriesBelow(this.#path, this.#signal);
      const depth = trailOf(this.#path).length;
      const wayTo = (/** @type {string} */ url) => trailOf(parentOf(pathOf(url))).slice(depth).map(nameOf).join(" / ");
      this.find = finderOf(entries.map((entry) => ({ ...entry, within: wayTo(entry.url) })));
      this.problem = complete ? "" : "Some folders further down have not been scanned, so matches may be missing.";
    } catch (thrown) {
      this.problem = `The folders further down were not searched: ${messageOf(thrown)}`;
    }
    this.state = this.problem ? "lacking" : "whole";
  }
}
