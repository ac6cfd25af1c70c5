// How one folder, chapter or file looks in a list.
import { element, humanBytes } from "../dom.js";
import { nameOf, parentOf, pathOf, titleOf, trailOf } from "./address.js";
import { willDownload } from "./files.js";
import { linkTarget } from "./notices.js";
import { isFinished } from "./progress.js";

/** @typedef {import("./search.js").Found} Entry */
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
const meter = ({ number, pages, offset }) =>
  element("progress", { value: offset ? number - 1 + offset : number, max: pages, ariaHidden: "true" });

/** @param {SavedPage} saved */
const standing = (saved) => (isFinished(saved) ? "Read" : `${saved.number} / ${saved.pages}`);

/** @param {Entry} entry */
const labelOf = ({ name, type }) => (type === "chapter" ? titleOf(name) : name);

/** A chapter that has been read opens at its start. @param {Entry} entry @param {SavedPage} [saved] */
function linkTo({ name, url, within }, saved) {
  const finished = saved && isFinished(saved);
  const title = within ? `${within} / ${name}` : name;
  return { ...linkTarget(url, finished ? 1 : undefined), className: finished ? "finished" : "", title };
}

/** Where a search found it. A screen reader has that from the link's title. @param {Entry} entry */
const whereabouts = ({ within }) =>
  within && element("span", { className: "within", dir: "auto", ariaHidden: "true" }, within);

/** @param {Entry} entry @param {SavedPage} [saved] */
export function shelfItem(entry, saved) {
  const badge = saved ? standing(saved) : willDownload(entry.url) && "Download";
  const drawn = cover(entry.name, labelOf(entry));
  return element("a", linkTo(entry, saved), drawn, badge && element("small", {}, badge), whereabouts(entry));
}

/** @param {Entry} entry @param {SavedPage} [saved] */
export function rowItem(entry, saved) {
  const size = entry.size !== null && humanBytes(entry.size);
  const idle = [entry.type === "folder" && "Folder", willDownload(entry.url) && "Download", size];
  return element(
    "a",
    linkTo(entry, saved),
    element("span", { className: "name", dir: "auto" }, labelOf(entry), whereabouts(entry)),
    saved && !isFinished(saved) && meter(saved),
    element("small", {}, saved ? standing(saved) : idle.filter(Boolean).join(" · ")),
  );
}

/** A card under "Continue reading". One at the top of the library goes by its own name. @param {SavedPage} saved */
export function recentItem(saved) {
  const path = pathOf(saved.chapterUrl);
  const folders = trailOf(parentOf(path)).slice(-2).map(nameOf);
  const title = titleOf(nameOf(path));
  const series = folders.join(" · ") || title;
  const place = isFinished(saved) ? "finished" : `page ${saved.number} of ${saved.pages}`;
  return element(
    "a",
    linkTarget(saved.chapterUrl),
    Object.assign(cover(folders[0] ?? series, [...series][0]), { ariaHidden: "true" }),
    element(
      "span",
      { className: "details" },
      element("strong", { className: "name" }, series),
      element("small", { className: "name" }, folders.length > 0 ? `${title}, ${place}` : place),
      meter(saved),
    ),
  );
}
