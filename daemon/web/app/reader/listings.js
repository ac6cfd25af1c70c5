import { getJson } from "../api.js";
import { isDownload, nameOf, parentOf, pathOf } from "./address.js";

/** @typedef {{name: string, url: string, type: "folder" | "chapter" | "page" | "file", size: number | null}} Entry */
/** @typedef {{entries: Entry[], nextUrl: string | null}} Listing */

/** @param {string} path @param {AbortSignal} [signal] @returns {Promise<Listing>} */
const fetchListing = (path, signal) => getJson(`/api/list/${path}`, { signal });

/** Folders' and chapters' contents. One can be asked for early, so that going on to it needs no request. */
export class Listings {
  /** @type {{path: string, listing: Promise<Listing | undefined>} | undefined} */
  #early;

  /** Never rejects. @param {string} path */
  prefetch(path) {
    if (this.#early?.path !== path) this.#early = { path, listing: fetchListing(path).catch(() => undefined) };
    return this.#early.listing;
  }

  /** @param {string} path @param {AbortSignal} signal */
  async get(path, signal) {
    const early = this.#early?.path === path ? this.#early.listing : undefined;
    this.#early = undefined;
    return (await early) ?? fetchListing(path, signal);
  }

  /** The chapter before this one in its folder, if any. @param {string} path @param {AbortSignal} signal */
  async chapterBefore(path, signal) {
    const { entries } = await fetchListing(parentOf(path), signal);
    const chapters = entries.filter(({ type, url }) => type === "chapter" && !isDownload(url));
    const own = chapters.findIndex(({ name }) => name === nameOf(path));
    return own > 0 ? pathOf(chapters[own - 1].url) : undefined;
  }
}
