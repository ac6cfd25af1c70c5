import { getJson } from "../api.js";
import { isFile, nameOf, parentOf, pathOf } from "./address.js";

/** @typedef {{name: string, url: string, type: "folder" | "chapter" | "page" | "file", size: number | null}} Entry */
/** @typedef {{entries: Entry[], nextUrl: string | null, seriesUrl: string}} Listing */

/** A loose chapter at the top of a library has every series for a neighbour. */
const MAX_FOLDERS_TRIED = 8;

/** @param {string} path @param {AbortSignal} [signal] @returns {Promise<Listing>} */
const fetchListing = (path, signal) => getJson(`/api/list/${path}`, { signal });

/** @param {string} path @param {AbortSignal} signal @returns {Promise<{entries: Entry[], complete: boolean}>} */
export const seriesBelow = (path, signal) => getJson(`/api/list/${path}?series=1`, { signal });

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

  /**
   * The one before it in its series, if any.
   * @param {{path: string, series: string}} chapter
   * @param {AbortSignal} signal
   */
  async chapterBefore({ path, series }, signal) {
    let listings = 0;
    /** @param {Entry[]} entries @returns {Promise<string | undefined>} */
    async function lastAmong(entries) {
      for (const { type, url } of [...entries].reverse()) {
        if (type === "chapter" && !isFile(url)) return pathOf(url);
        if (type !== "folder" || ++listings > MAX_FOLDERS_TRIED) continue;
        const inner = await fetchListing(pathOf(url), signal);
        if (pathOf(inner.seriesUrl) !== series) continue;
        // A chapter that no scan has reached is listed as a folder.
        const found = inner.entries[0]?.type === "page" ? pathOf(url) : await lastAmong(inner.entries);
        if (found) return found;
      }
      return undefined;
    }

    for (let own = path; own && own !== series; own = parentOf(own)) {
      const { entries } = await fetchListing(parentOf(own), signal);
      const place = entries.findIndex(({ name }) => name === nameOf(own));
      const found = await lastAmong(entries.slice(0, Math.max(0, place)));
      if (found) return found;
    }
    return undefined;
  }
}
