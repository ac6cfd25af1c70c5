import { request } from "../api.js";
import { byId, messageOf } from "../dom.js";
import { HistoryEntry, addressOf, isFile, pathOf } from "./address.js";
import { Controls } from "./controls.js";
import { FlowView } from "./flow.js";
import { listenForInput } from "./input.js";
import { ending, failure, toast } from "./notices.js";
import { PagedView } from "./paged.js";
import { isShiftedAt, shiftAt } from "./pairs.js";
import { WidePages } from "./wide.js";

/** @typedef {import("./listings.js").Entry} Entry */
/**
 * @typedef {object} Chapter
 * @property {string} path
 * @property {string} series
 * @property {Entry[]} pages
 * @property {string} version Changes when a page is added, removed or renamed.
 * @property {Entry[]} subfolders
 * @property {string | null} nextUrl
 */
/** @typedef {{index: number, offset: number}} Position `offset` is the share of that page that is above the screen. */
/** @typedef {"turn" | "jump"} Move What the reader did. Opening a chapter or changing its layout is neither. */
/** @typedef {{goTo(position: Position, move?: Move): unknown, step(direction: 1 | -1): void}} View */
/**
 * @typedef {object} Opening
 * @property {boolean} lookingBack The chapter is entered at its end.
 * @property {boolean} [turnedOn] It is entered by turning past the end of the one before.
 * @property {string} [change] How the chapter differs from when this entry of the history was last shown.
 * @property {Promise<import("./progress.js").SavedPage | undefined>} saved
 * @property {import("./progress.js").SavedPage} [place] What `saved` gave, if that was waited for.
 */
/** @typedef {Position & Opening} Start */
/** @typedef {Position & {lookingBack: boolean, url: string, pages: number, version: string}} Mark In the history. */
/**
 * What outlives a chapter.
 * @typedef {object} Services
 * @property {import("./layout.js").Layouts} layouts
 * @property {import("./listings.js").Listings} listings
 * @property {import("./pages.js").Loader} loader
 * @property {import("./progress.js").Progress} progress
 * @property {() => void} tryAgain
 */

const PRELOAD_PAGES = 4;

/** One open chapter: where the reader is in it, and the view that shows that. Only a `Move` changes the saved page. */
export class Reading {
  stage = byId("stage", HTMLElement);
  /** The next chapter, once the reader has turned on to it. @type {string | undefined} */
  turnedOnTo;
  #services;
  #signal;
  #controls;
  #entry;
  #closingView = new AbortController();
  /** @type {Position} */
  #position;
  #atEnd = false;
  /** Where the last move ended, or the chapter opened. */
  #lastIndex;
  /** Going back from a chapter's end is looking something up, or a slip. It is not saved until reading goes on. */
  #lookingBack;
  /** The last page was jumped to. The chapter was not read to its end, so going back from there is saved. */
  #skippedToEnd = false;
  /** @type {import("./progress.js").Place | undefined} */
  #saved;
  /** The start of the next chapter, once that is near and has been listed. @type {string[]} */
  #beyond = [];

  /** @param {Chapter} chapter @param {Start} start @param {Services} services @param {AbortSignal} signal Closes it. */
  constructor(chapter, start, services, signal) {
    this.chapter = chapter;
    this.layout = services.layouts.of(chapter);
    services.layouts.keep(chapter, this.layout, { chosen: false });
    this.loader = services.loader;
    this.#services = services;
    this.#signal = signal;
    this.#position = start;
    this.#lastIndex = start.index;
    this.#lookingBack = start.lookingBack;
    this.wide = new WidePages(chapter.pages, this.loader, signal);
    this.wide.adopt(start.place);
    this.#entry = new HistoryEntry(signal);
    this.#controls = new Controls(this, signal);
    listenForInput(this, this.#controls, signal);
    signal.addEventListener("abort", () => this.#closingView.abort());

    // A request for a page only earns read-ahead bit by bit. This says at once that someone has sat down to read.
    request("/api/ahead", { method: "POST", json: { url: chapter.pages[start.index].url } }).catch(() => {});
    this.view = this.#openView();
    start.saved.then((saved) => {
      this.wide.adopt(saved);
      if (signal.aborted) return;
      // Not sooner, or the refusal to save a page that has gone would take this line's place.
      if (start.change) toast(start.change);
      // Turning on starts a chapter, but does not start one again.
      if (start.turnedOn && saved?.url === null) this.#save();
    });
  }

  /** @param {Partial<import("./layout.js").Layout>} change */
  changeLayout(change) {
    this.layout = { ...this.layout, ...change };
    this.#services.layouts.keep(this.chapter, this.layout, { chosen: true });
    this.view = this.#openView();
  }

  shiftPairs() {
    this.changeLayout(shiftAt(this, this.#position.index));
  }

  /** @param {number} index */
  jumpTo(index) {
    this.view.goTo({ index, offset: 0 }, "jump");
  }

  /**
   * A view says where the reader is, and what brought them there.
   * @param {Position} position
   * @param {{counted: number[], atEnd: boolean}} screen The counter's pages, and whether the chapter's end shows.
   * @param {Move} [move]
   */
  movedTo(position, { counted, atEnd }, move) {
    const { path, pages, version } = this.chapter;
    const { index, offset } = position;
    this.#position = position;
    this.#atEnd = atEnd;
    if (move) {
      if (move === "jump" || (index > this.#lastIndex && !atEnd)) this.#lookingBack = false;
      this.#skippedToEnd = (move === "jump" || this.#skippedToEnd) && (atEnd || index === pages.length - 1);
      this.#lastIndex = index;
      this.#save();
      this.#lookingBack ||= atEnd && !this.#skippedToEnd;
    }
    this.#controls.showPosition(counted);
    this.#controls.showShift(isShiftedAt(this, index));
    /** @type {Mark} */
    const mark = { index, offset, lookingBack: this.#lookingBack, url: pages[index].url, pages: pages.length, version };
    this.#entry.set(addressOf(path, atEnd ? pages.length : index + 1), mark);
  }

  /** Gives the pages that are on screen, and loads those around them. @param {number[]} shown */
  load(shown, backwards = false) {
    const { pages } = this.chapter;
    const [first, end] = [shown[0], shown[shown.length - 1] + 1];
    const urls = (/** @type {number} */ from, /** @type {number} */ to) =>
      pages.slice(Math.max(0, from), to).map(({ url }) => url);
    if (backwards) return this.loader.want(urls(first, end), [], urls(first - PRELOAD_PAGES, first).reverse());
    const nearEnd = end + PRELOAD_PAGES > pages.length;
    if (nearEnd) this.#listNextChapter();
    const aside = [...urls(first - 1, first), ...(nearEnd ? this.#beyond : [])];
    return this.loader.want(urls(first, end), urls(end, end + PRELOAD_PAGES), aside);
  }

  /** A page's image, or why there is none. @param {import("./pages.js").Page} page @param {number} index */
  contentOf(page, index) {
    page.image.alt = `Page ${index + 1}`;
    if (page.state === "ready") return page.image;
    return failure(`Page ${index + 1} did not load`, page.problem, this.#services.tryAgain);
  }

  /** What follows the last page. */
  ending() {
    return ending(this.chapter, () => this.#finish());
  }

  /** False if there is none that this reader can show. */
  toNextChapter() {
    const { nextUrl } = this.chapter;
    this.#finish();
    if (!nextUrl || isFile(nextUrl)) return false;
    location.hash = addressOf(pathOf(nextUrl), 1);
    return true;
  }

  async toPreviousChapter() {
    try {
      const path = await this.#services.listings.chapterBefore(this.chapter, this.#signal);
      if (path === undefined) toast("This is the first chapter.");
      else location.hash = addressOf(path, Infinity);
    } catch (thrown) {
      if (!this.#signal.aborted) toast(messageOf(thrown));
    }
  }

  /** A chapter that fits on the screen is read without a move in it. */
  #finish() {
    const { nextUrl } = this.chapter;
    this.turnedOnTo = nextUrl ? pathOf(nextUrl) : undefined;
    this.#atEnd = true;
    if (this.#saved || this.#lastIndex === 0) this.#save();
  }

  #save() {
    if (this.#lookingBack) return;
    const { path, pages } = this.chapter;
    const index = this.#atEnd ? pages.length - 1 : this.#position.index;
    const offset = this.#atEnd ? null : this.#position.offset;
    if (this.#saved?.number === index + 1 && this.#saved.offset === offset) return;
    this.#saved = { url: pages[index].url, number: index + 1, offset, ...this.wide.savedWith(index) };
    this.#services.progress.save(path, this.#saved);
  }

  async #listNextChapter() {
    const { nextUrl } = this.chapter;
    if (!nextUrl || isFile(nextUrl)) return;
    const listing = await this.#services.listings.prefetch(pathOf(nextUrl));
    const pages = listing?.entries.filter(({ type }) => type === "page") ?? [];
    this.#beyond = pages.slice(0, 2).map(({ url }) => url);
  }

  /** @returns {View} */
  #openView() {
    this.#closingView.abort();
    this.#closingView = new AbortController();
    this.#controls.showLayout();
    const view = new (this.layout.mode === "flow" ? FlowView : PagedView)(this, this.#closingView.signal);
    view.goTo(this.#position);
    return view;
  }
}
