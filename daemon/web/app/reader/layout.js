// How pages are laid out. This browser remembers it for each series; a new series takes the latest choice.
import { parentOf } from "./address.js";
import { recall, remember } from "./remembered.js";

/** @typedef {{mode: "page" | "book" | "flow", rightToLeft: boolean, shifted: boolean}} Layout */
/** @typedef {import("./reading.js").Chapter} Chapter */

const KEY = "pagewarm.layouts";
const KEPT_SERIES = 1000;

/** The latest choice, then the others as last opened. @returns {({folder: string} & Partial<Layout>)[]} */
function remembered() {
  const all = recall(KEY);
  return Array.isArray(all) ? all.filter(Boolean) : [];
}

/** @param {Chapter} chapter @returns {Layout} */
export function layoutFor({ path, series }) {
  const all = remembered();
  const own = all.find(({ folder }) => folder === series) ?? all.find(({ folder }) => folder === parentOf(path));
  const { mode, rightToLeft } = own ?? all[0] ?? {};
  return {
    mode: mode === "book" || mode === "flow" ? mode : "page",
    rightToLeft: rightToLeft === true,
    shifted: own?.shifted === true,
  };
}

/**
 * @param {Chapter} chapter
 * @param {Layout} layout
 * @param {{chosen: boolean}} how One that was taken over is kept too, or a choice elsewhere would change it.
 */
export function rememberLayout({ series }, layout, { chosen }) {
  const all = remembered();
  const others = all.filter(({ folder }) => folder !== series);
  others.splice(chosen || all[0]?.folder === series ? 0 : 1, 0, { folder: series, ...layout });
  remember(KEY, others.slice(0, KEPT_SERIES));
}
