// How pages are laid out. This browser remembers it for each folder; a new folder takes the latest choice.

/** @typedef {{mode: "page" | "book" | "flow", rightToLeft: boolean, shifted: boolean}} Layout */

const KEY = "pagewarm.layouts";
const KEPT_FOLDERS = 200;

/** Latest first. @returns {({folder: string} & Partial<Layout>)[]} */
function remembered() {
  try {
    return [...JSON.parse(localStorage.getItem(KEY) ?? "[]")].filter(Boolean);
  } catch {
    return [];
  }
}

/** @param {string} folder @returns {Layout} */
export function layoutFor(folder) {
  const all = remembered();
  const own = all.find((layout) => layout.folder === folder);
  const { mode, rightToLeft } = own ?? all[0] ?? {};
  return {
    mode: mode === "book" || mode === "flow" ? mode : "page",
    rightToLeft: rightToLeft === true,
    shifted: own?.shifted === true,
  };
}

/** @param {string} folder @param {Layout} layout */
export function rememberLayout(folder, layout) {
  const others = remembered().filter((other) => other.folder !== folder);
  try {
    localStorage.setItem(KEY, JSON.stringify([{ folder, ...layout }, ...others].slice(0, KEPT_FOLDERS)));
  } catch {
    // Storage is switched off or full, so the choice lasts for this chapter.
  }
}
