// A folder: where to continue, and its entries.
import { urlOf } from "../api.js";
import { counted, element } from "../dom.js";
import { addressOf, nameBelow, nameOf, parentOf, pathOf, replaceAddress, titleOf, trailOf } from "./address.js";
import { recentItem, rowItem, shelfItem } from "./entries.js";

/** @typedef {import("./listings.js").Entry} Entry */

const BATCH = 120;
const SHOWN_RECENT = 6;
const ARTWORK = /^(cover|folder|poster)\.(jpe?g|png|webp|avif)$/i;

/** Filtering ignores case, accents and character width. @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** A list that draws its entries as they are scrolled to, so that ten thousand cost no more than a hundred. */
class LongList {
  /** @type {Entry[]} */
  #entries = [];
  #draw;
  #nearEnd = new IntersectionObserver(
    (changes) => changes.some((change) => change.isIntersecting) && this.reveal(this.element.childElementCount),
    { rootMargin: "1500px" },
  );

  /** @param {string} className @param {(entry: Entry) => Node} draw @param {AbortSignal} signal */
  constructor(className, draw, signal) {
    this.element = element("ul", { className });
    this.#draw = draw;
    signal.addEventListener("abort", () => this.#nearEnd.disconnect());
  }

  /** @param {Entry[]} entries */
  set(entries) {
    this.#entries = entries;
    this.element.replaceChildren();
    this.reveal(0);
  }

  /** Draws as far as an entry and some way past it, and returns its link. @param {number} index */
  reveal(index) {
    const list = this.element;
    for (const entry of this.#entries.slice(list.childElementCount, index + BATCH)) {
      list.append(element("li", {}, this.#draw(entry)));
    }
    this.#nearEnd.disconnect();
    if (list.lastElementChild && list.childElementCount < this.#entries.length) {
      this.#nearEnd.observe(list.lastElementChild);
    }
    return list.children[index]?.querySelector("a");
  }
}

/** @param {string} path @param {Entry | undefined} artwork @param {Node} count @param {Node} filter */
function heading(path, artwork, count, filter) {
  const above = path ? ["", ...trailOf(parentOf(path))] : [];
  const links = above.map((folder) => element("a", { href: addressOf(folder) }, titleOf(nameOf(folder))));
  const image = artwork && element("img", { src: urlOf(artwork.url), alt: "" });
  image?.addEventListener("error", () => image.remove());
  const trail = element("nav", { ariaLabel: "Folders above" }, ...links);
  const text = element("div", {}, trail, element("h1", { dir: "auto" }, titleOf(nameOf(path))), count);
  return element("div", { className: "heading" }, image, text, filter);
}

/** @param {import("./progress.js").SavedPage[]} recent */
function continueReading(recent) {
  const cards = recent.slice(0, SHOWN_RECENT).map((saved) => element("li", {}, recentItem(saved)));
  const list = element("ul", { className: "recent" }, ...cards);
  return element("section", {}, element("h2", {}, "Continue reading"), list);
}

/** `/` reaches the box from anywhere, and Enter opens the first match. @param {LongList} list */
function filterBox(list, /** @type {AbortSignal} */ signal) {
  const box = element("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name" });
  box.value = history.state?.filter ?? "";
  const pressed = (/** @type {KeyboardEvent} */ event) => {
    if (event.target === box) {
      if (event.key === "Enter" && !event.isComposing) list.reveal(0)?.click();
    } else if (event.key === "/") {
      event.preventDefault();
      box.focus();
    }
  };
  addEventListener("keydown", pressed, { signal });
  return box;
}

/**
 * @param {HTMLElement} container
 * @param {{path: string, entries: Entry[], saved?: import("./progress.js").SavedPages, cameFrom: string}} folder
 * @param {AbortSignal} signal
 */
export function showFolder(container, { path, entries: all, saved, cameFrom }, signal) {
  const artwork = all.find(({ name }) => ARTWORK.test(name));
  const entries = all.filter((entry) => entry !== artwork);
  const savedAt = new Map(saved?.chapters.map((page) => [page.chapterUrl, page]));
  const list = entries.every(({ type }) => type === "folder")
    ? new LongList("shelf", shelfItem, signal)
    : new LongList("rows", (entry) => rowItem(entry, savedAt.get(entry.url)), signal);
  const count = element("small", { role: "status" });
  const filter = filterBox(list, signal);
  // A series that has been deleted or renamed keeps its saved pages, but is not offered.
  const present = new Set(entries.map(({ name }) => name));
  const resumable = (saved?.recent ?? []).filter(({ chapterUrl }) => present.has(nameBelow(path, pathOf(chapterUrl))));
  const recent = continueReading(resumable);

  const names = entries.map(({ name }) => folded(name));
  function applyFilter() {
    const words = folded(filter.value).split(/\s+/).filter(Boolean);
    const matches = entries.filter((_, index) => words.every((word) => names[index].includes(word)));
    const total = entries.length > 0 ? counted(entries.length, "item") : "This folder is empty.";
    count.textContent = words.length > 0 ? `${matches.length.toLocaleString("en")} of ${total}` : total;
    recent.hidden = words.length > 0 || resumable.length === 0;
    list.set(matches);
    return matches;
  }
  filter.addEventListener("input", () => {
    applyFilter();
    replaceAddress(addressOf(path), { filter: filter.value });
  });

  container.replaceChildren(heading(path, artwork, count, filter), recent, list.element);
  scrollTo(0, 0);
  // Coming back up, the list resumes at the entry that was open.
  const left = nameBelow(path, cameFrom);
  const index = applyFilter().findIndex(({ name }) => name === left);
  if (index >= 0) list.reveal(index)?.focus();
}
