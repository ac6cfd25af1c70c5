// How one folder, chapter or file looks in a list.
import { element, humanBytes } from "../dom.js";
import { nameOf, parentOf, pathOf, titleOf, trailOf } from "./address.js";
import { linkTarget } from "./notices.js";

/** @typedef {import("./listings.js").Entry} Entry */
/** @typedef {import("./progress.js").SavedPage} SavedPage */

/**
 * A cover drawn from a name alone. Real ones would wake the disk of every series on the shelf.
 * @param {string} name
 * @param {string} text
 */
function cover(name, text) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 100003, 7);
  const drawn = element("span", { className: "cover" }, element("span", { dir: "auto" }, text));
  // From green round to red: the hues between them turn muddy when dark.
  drawn.style.setProperty("--hue", String(150 + ((hash * 137) % 260)));
  return drawn;
}

/** @param {SavedPage} saved */
const isFinished = ({ number, pages }) => number >= pages;

/** @param {SavedPage} saved */
const meter = ({ number, pages }) => element("progress", { value: number, max: pages, ariaHidden: "true" });

/** @param {Entry} entry */
export const shelfItem = ({ name, url }) => element("a", { ...linkTarget(url), title: name }, cover(name, name));

/** @param {Entry} entry @param {SavedPage} [saved] */
export function rowItem({ name, url, type, size }, saved) {
  const finished = saved && isFinished(saved);
  const started = saved && !finished && saved;
  const idle = type === "folder" ? "Folder" : size === null ? "" : humanBytes(size);
  return element(
    "a",
    { ...linkTarget(url, finished ? 1 : undefined), className: finished ? "finished" : "", title: name },
    element("span", { className: "clipped", dir: "auto" }, type === "chapter" ? titleOf(name) : name),
    started && meter(started),
    element("small", {}, finished ? "Read" : started ? `${started.number} / ${started.pages}` : idle),
  );
}

/** A card under "Continue reading". @param {SavedPage} saved */
export function recentItem(saved) {
  const path = pathOf(saved.chapterUrl);
  const folders = trailOf(parentOf(path)).slice(-2).map(nameOf);
  const series = folders.join(" · ") || "Library";
  const place = isFinished(saved) ? "finished" : `page ${saved.number} of ${saved.pages}`;
  return element(
    "a",
    linkTarget(saved.chapterUrl),
    Object.assign(cover(folders[0] ?? series, [...series][0]), { ariaHidden: "true" }),
    element(
      "span",
      { className: "details" },
      element("strong", { className: "clipped" }, series),
      element("small", { className: "clipped" }, `${titleOf(nameOf(path))}, ${place}`),
      meter(saved),
    ),
  );
}
