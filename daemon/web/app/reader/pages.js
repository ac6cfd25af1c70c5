// Pages are fetched, not left to <img>: that gives a failure's cause, and lets a load be dropped.
import { request } from "../api.js";
import { messageOf } from "../dom.js";

const KEPT_PAGES = 20;
const PRELOADS_AT_ONCE = 2;
/** Keeps the daemon from taking a request for the reader's position. */
const ASIDE = { "X-Read-Ahead": "0" };

export class Page {
  /** @type {"queued" | "loading" | "ready" | "failed"} */
  state = "queued";
  problem = "";
  image = new Image();
  #dropping = new AbortController();
  #settle = () => {};
  /** Resolves when the page is ready, has failed or is dropped. @type {Promise<void>} */
  settled = new Promise((resolve) => (this.#settle = resolve));

  /** @param {string} url */
  constructor(url) {
    this.url = url;
  }

  /** Undefined unless it is ready. */
  get isWide() {
    return this.state === "ready" ? this.image.naturalWidth > this.image.naturalHeight : undefined;
  }

  /** @param {RequestInit} options */
  async load(options) {
    this.state = "loading";
    try {
      await this.#show(await this.#download(options));
      this.state = "ready";
    } catch (thrown) {
      this.state = "failed";
      this.problem = messageOf(thrown);
    }
    this.#settle();
  }

  drop() {
    this.#dropping.abort();
    this.image.remove();
    URL.revokeObjectURL(this.image.src);
    this.#settle();
  }

  /** @param {RequestInit} options */
  async #download(options) {
    const reply = await request(this.url, { signal: this.#dropping.signal, ...options });
    return reply.blob().catch(() => Promise.reject(new Error("the connection broke before the whole page had come")));
  }

  /** @param {Blob} bytes */
  async #show(bytes) {
    this.#dropping.signal.throwIfAborted();
    await new Promise((resolve, reject) => {
      this.image.onload = resolve;
      this.image.onerror = () => reject(new Error(`the file is damaged, or this browser cannot show ${bytes.type}`));
      this.image.src = URL.createObjectURL(bytes);
    });
  }
}

/**
 * Whether a page is wide; undefined if it cannot be shown. For most formats a browser needs only the file's head.
 * @param {string} url
 * @param {AbortSignal} signal
 */
export async function measure(url, signal) {
  for (const headers of [{ ...ASIDE, Range: "bytes=0-32767" }, ASIDE]) {
    const page = new Page(url);
    await page.load({ headers, cache: "no-store", signal });
    const { isWide } = page;
    page.drop();
    if (isWide !== undefined) return isWide;
  }
  return undefined;
}

/** Loads what is on screen first, then what comes next, and keeps the latest pages for turning back. */
export class Loader {
  /** Least recently wanted first. @type {Map<string, Page>} */
  #pages = new Map();
  /** @type {Page[]} */
  #shown = [];
  /** @type {{page: Page, moves: boolean}[]} */
  #preloads = [];
  /** Of every page that has been loaded. @type {Map<string, boolean>} */
  #wide = new Map();

  /**
   * Replaces what is wanted, and drops unfinished loads of anything else.
   * @param {string[]} shown
   * @param {string[]} ahead In the order they will be needed.
   * @param {string[]} aside After those: pages that say nothing of where the reader is.
   */
  want(shown, ahead = [], aside = []) {
    // A preload that failed gets a second chance when its turn comes.
    for (const page of shown.map((url) => this.page(url))) {
      if (page.state === "failed" && !this.#shown.includes(page)) this.#forget(page);
    }

    this.#shown = shown.map((url) => this.page(url));
    this.#preloads = [...ahead, ...aside].map((url, order) => ({ page: this.page(url), moves: order < ahead.length }));
    const wanted = new Set([...shown, ...ahead, ...aside]);
    for (const [url, page] of this.#pages) {
      if (!wanted.has(url) && (page.state !== "ready" || this.#pages.size > KEPT_PAGES)) this.#forget(page);
    }
    this.#startLoads();
    return this.#shown;
  }

  /** @param {string} url */
  page(url) {
    const page = this.#pages.get(url) ?? new Page(url);
    this.#pages.delete(url);
    this.#pages.set(url, page);
    return page;
  }

  /** So that every page is asked for again: its file may have been mended. */
  clear() {
    this.want([]);
    for (const page of this.#pages.values()) this.#forget(page);
    this.#wide.clear();
  }

  /** Undefined until the page has been loaded once. @param {string} url */
  isWide(url) {
    return this.#wide.get(url);
  }

  /** @param {Page} page */
  #forget(page) {
    this.#pages.delete(page.url);
    page.drop();
  }

  #startLoads() {
    const isLoading = (/** @type {Page} */ page) => page.state === "loading";
    for (const page of this.#shown) this.#start(page, true);
    if (this.#shown.some(isLoading)) return;
    for (const { page, moves } of this.#preloads) {
      if ([...this.#pages.values()].filter(isLoading).length < PRELOADS_AT_ONCE) this.#start(page, moves);
    }
  }

  /** @param {Page} page @param {boolean} moves */
  #start(page, moves) {
    if (page.state !== "queued") return;
    page.load({ headers: moves ? {} : ASIDE, cache: "no-cache" }).then(() => this.#startLoads());
    page.settled.then(() => {
      if (page.isWide !== undefined) this.#wide.set(page.url, page.isWide);
    });
  }
}
