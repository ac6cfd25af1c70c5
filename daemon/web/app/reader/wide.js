import { measure } from "./pages.js";

/** A browser has six connections, and pages and saves need the others. */
const MEASURED_AT_ONCE = 2;

/** Which of a chapter's pages are wider than they are high: as loaded, as last saved, or as measured here. */
export class WidePages {
  #pages;
  #loader;
  #signal;
  /** By index. @type {Map<number, boolean>} */
  #known = new Map();
  /** These pair as narrow pages do, but are not saved as such. @type {Set<number>} */
  #unreadable = new Set();
  /** @type {Map<number, Promise<void>>} */
  #measuring = new Map();

  /**
   * @param {import("./listings.js").Entry[]} pages
   * @param {import("./pages.js").Loader} loader
   * @param {AbortSignal} signal
   */
  constructor(pages, loader, signal) {
    this.#pages = pages;
    this.#loader = loader;
    this.#signal = signal;
  }

  /** @param {import("./progress.js").Place | undefined} saved */
  adopt(saved) {
    if (!saved) return;
    for (let number = Math.max(1, saved.measuredFrom ?? Infinity); number < saved.number; number++) {
      this.#known.set(number - 1, false);
    }
    for (const number of saved.wide) this.#known.set(number - 1, true);
  }

  /** What a save at page `index` carries, so that resuming there need measure nothing. @param {number} index */
  savedWith(index) {
    let first = index;
    while (first > 0 && this.has(first - 1) !== undefined) first--;
    return { wide: this.#pages.flatMap((_, other) => (this.has(other) ? [other + 1] : [])), measuredFrom: first + 1 };
  }

  /** Undefined until it is known. @param {number} index */
  has(index) {
    return this.#loader.isWide(this.#pages[index].url) ?? this.#known.get(index);
  }

  /** The nearest page at or before `index` that is known to be wide, or -1. @param {number} index */
  lastUpTo(index) {
    while (index >= 0 && !this.has(index)) index--;
    return index;
  }

  /** The pages that could still change the answer of `lastUpTo`, nearest first. @param {number} index */
  unknownBefore(index) {
    const between = Array.from({ length: index - this.lastUpTo(index) - 1 }, (_, back) => index - back - 1);
    return between.filter((other) => this.has(other) === undefined && !this.#unreadable.has(other));
  }

  /**
   * Resolves once no page is `unknownBefore(index)`.
   * @param {number} index
   * @param {() => boolean} isStale Ends it sooner.
   */
  async measureBefore(index, isStale) {
    for (let unknown; !isStale() && (unknown = this.unknownBefore(index)).length > 0; ) {
      const waiting = unknown.filter((other) => !this.#measuring.has(other));
      for (const other of waiting.slice(0, MEASURED_AT_ONCE - this.#measuring.size)) {
        this.#measuring.set(other, this.#measure(other));
      }
      await Promise.race(this.#measuring.values());
    }
  }

  /** @param {number} index */
  async #measure(index) {
    const isWide = await measure(this.#pages[index].url, this.#signal);
    if (isWide === undefined) this.#unreadable.add(index);
    else this.#known.set(index, isWide);
    this.#measuring.delete(index);
  }
}
