// A folder: where to continue, and its entries.
import { urlOf } from "../api.js";
import { counted, element } from "../dom.js";
import { addressOf, nameBelow, nameOf, parentOf, replaceAddress, titleOf, trailOf } from "./address.js";
import { recentItem, rowItem, shelfItem } from "./entries.js";
import { DeeperTitles, finderOf, wordsIn } from "./search.js";

/** @typedef {import("./listings.js").Entry} Entry */

const BATCH = 120;
const SHOWN_RECENT = 6;
const ARTWORK = /^(cover|folder|poster)\.(jpe?g|png|webp|avif)$/i;

/** One-shots may stand among series, but a run of chapters is a list. @param {string} path @param {Entry[]} entries */
function isShelf(path, entries) {
  const count = (/** @type {Entry["type"]} */ kind) => entries.filter(({ type }) => type === kind).length;
  return count("folder") > (path ? count("chapter") : 0);
}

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
    // Drawing the same entries again would take the focus from one of them.
    if (entries.length === this.#entries.length && entries.every((entry, at) => entry === this.#entries[at])) return;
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
  const [className, draw] = isShelf(path, entries) ? ["shelf", shelfItem] : ["rows", rowItem];
  const list = new LongList(className, (entry) => draw(entry, savedAt.get(entry.url)), signal);
  const count = element("small", { role: "status" });
  const filter = filterBox(list, signal);
  const resumable = saved?.recent ?? [];
  const recent = continueReading(resumable);

  const findOwn = finderOf(entries);
  const deeper = new DeeperTitles(path, signal);
  const problem = element("span", { className: "problem", role: "alert" });
  const lack = element("p", { className: "lack" }, problem, element("button", { onclick: searchDeeper }, "Try again"));
  function searchDeeper() {
    deeper.ask().then(applyFilter);
    applyFilter();
  }
  function applyFilter() {
    const words = wordsIn(filter.value);
    const isFiltered = words.length > 0;
    if (isFiltered && deeper.state === "unasked") deeper.ask().then(applyFilter);
    const [here, below] = [isFiltered ? findOwn(words) : entries, deeper.find(words)];
    const total = entries.length > 0 ? counted(entries.length, "item") : "This folder is empty.";
    const found = below.length > 0 ? `, and ${below.length.toLocaleString("en")} further down` : "";
    const further = deeper.state === "asking" ? ", and looking further down…" : found;
    count.textContent = isFiltered ? `${here.length.toLocaleString("en")} of ${total}${further}` : total;
    lack.hidden = !isFiltered || deeper.state !== "lacking";
    problem.textContent = deeper.problem;
    recent.hidden = isFiltered || resumable.length === 0;
    list.set([...here, ...below]);
    return here;
  }
  filter.addEventListener("input", () => {
    applyFilter();
    replaceAddress(addressOf(path), { filter: filter.value });
  });

  container.replaceChildren(heading(path, artwork, count, filter), lack, recent, list.element);
  scrollTo(0, 0);
  // Coming back up, the list resumes at the entry that was open.
  const left = nameBelow(path, cameFrom);
  const index = applyFilter().findIndex(({ name }) => name === left);
  if (index >= 0) list.reveal(index)?.focus();
}
