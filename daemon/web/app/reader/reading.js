import { request } from "../api.js";
import { byId, messageOf } from "../dom.js";
import { addressOf, isDownload, parentOf, pathOf, replaceAddress } from "./address.js";
import { Controls } from "./controls.js";
import { FlowView } from "./flow.js";
import { listenForInput } from "./input.js";
import { layoutFor, rememberLayout } from "./layout.js";
import { failure, toast } from "./notices.js";
import { PagedView } from "./paged.js";

/** @typedef {{path: string, pages: import("./listings.js").Entry[], nextUrl: string | null}} Chapter */
/** @typedef {{goTo(index: number): unknown, step(direction: 1 | -1): void}} View */
/**
 * What outlives a chapter.
 * @typedef {object} Services
 * @property {import("./listings.js").Listings} listings
 * @property {import("./pages.js").Loader} loader
 * @property {import("./progress.js").Progress} progress
 */

const PRELOAD_PAGES = 4;

/** One open chapter: where the reader is in it, and the view that shows that. */
export class Reading {
  stage = byId("stage", HTMLElement);
  #services;
  #signal;
  #controls;
  #closingView = new AbortController();
  /** The page that need not be saved again. */
  #saved;
  /** The start of the next chapter, once that is near and has been listed. @type {string[]} */
  #beyond = [];

  /**
   * @param {Chapter} chapter
   * @param {{index: number, save: boolean}} start Without `save`, nothing is saved until a page is turned.
   * @param {Services} services
   * @param {AbortSignal} signal Closes the chapter.
   */
  constructor(chapter, start, services, signal) {
    this.chapter = chapter;
    this.index = start.index;
    this.layout = layoutFor(parentOf(chapter.path));
    this.loader = services.loader;
    this.#services = services;
    this.#signal = signal;
    this.#saved = start.save ? -1 : start.index;
    this.#controls = new Controls(this, signal);
    listenForInput(this, this.#controls, signal);
    signal.addEventListener("abort", () => this.#closingView.abort());

    // A request for a page only earns read-ahead bit by bit. This says at once that someone has sat down to read.
    request("/api/ahead", { method: "POST", json: { url: chapter.pages[start.index].url } }).catch(() => {});
    this.view = this.#openView();
  }

  /** @param {Partial<import("./layout.js").Layout>} change */
  changeLayout(change) {
    this.layout = { ...this.layout, ...change };
    rememberLayout(parentOf(this.chapter.path), this.layout);
    this.view = this.#openView();
  }

  /**
   * A view says what is on screen, and gets those pages.
   * @param {number[]} shown
   * @param {{backwards?: boolean, current?: number}} hints
   */
  movedTo(shown, { backwards = false, current }) {
    const { path, pages } = this.chapter;
    const [first, end] = [shown[0], shown[shown.length - 1] + 1];
    this.index = current ?? (end === pages.length ? end - 1 : first);
    this.#controls.showPosition(current === undefined ? shown : [current]);

    const address = addressOf(path, this.index + 1);
    if (location.hash !== address) replaceAddress(address);
    if (this.index !== this.#saved) this.#services.progress.save(path, pages[this.index].url);
    this.#saved = this.index;

    const urls = (/** @type {number} */ from, /** @type {number} */ to) =>
      pages.slice(Math.max(0, from), to).map(({ url }) => url);
    if (backwards) return this.loader.want(urls(first, end), [], urls(first - PRELOAD_PAGES, first).reverse());
    const nearEnd = end + PRELOAD_PAGES > pages.length;
    if (nearEnd) this.#listNextChapter();
    const aside = [...urls(first - 1, first), ...(nearEnd ? this.#beyond : [])];
    return this.loader.want(urls(first, end), urls(end, end + PRELOAD_PAGES), aside);
  }

  /** A page's image, or why there is none. @param {import("./pages.js").Page} page @param {number} index */
  contentOf(page, index, /** @type {() => void} */ redraw) {
    page.image.alt = `Page ${index + 1}`;
    if (page.state === "ready") return page.image;
    return failure(`Page ${index + 1} did not load`, page.problem, () => {
      this.loader.forgetFailure(page.url);
      redraw();
    });
  }

  /** False if there is none that this reader can show. */
  toNextChapter() {
    const { nextUrl } = this.chapter;
    if (!nextUrl || isDownload(nextUrl)) return false;
    location.hash = addressOf(pathOf(nextUrl), 1);
    return true;
  }

  async toPreviousChapter() {
    try {
      const path = await this.#services.listings.chapterBefore(this.chapter.path, this.#signal);
      if (path === undefined) toast("This is the first chapter in its folder.");
      else location.hash = addressOf(path, Infinity);
    } catch (thrown) {
      if (!this.#signal.aborted) toast(messageOf(thrown));
    }
  }

  async #listNextChapter() {
    const { nextUrl } = this.chapter;
    if (!nextUrl || isDownload(nextUrl)) return;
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
    view.goTo(this.index);
    return view;
  }
}
