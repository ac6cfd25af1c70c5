// Page and book modes: one page, or one spread, fills the screen.
import { element } from "../dom.js";
import { setWaiting } from "./notices.js";

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/**
 * The pages that lie open together with page `index`, in reading order. A wide page stands alone, and pairing starts
 * afresh after it. So does the cover, unless `shifted`.
 * @param {number} index
 * @param {number} count
 * @param {(index: number) => boolean} isWide
 * @param {boolean} shifted
 */
function spreadAt(index, count, isWide, shifted) {
  for (let first = 0; ; ) {
    const isCover = first === 0 && !shifted;
    const alone = isCover || first + 1 >= count || isWide(first) || isWide(first + 1);
    const spread = alone ? [first] : [first, first + 1];
    first += spread.length;
    if (first > index) return spread;
  }
}

/** @implements {View} */
export class PagedView {
  /** @typedef {import("./reading.js").View} View */
  /** @typedef {import("./reading.js").Move} Move */
  #reading;
  #signal;
  #shown = [0];
  #turns = 0;
  #atEnding = false;

  /** @param {import("./reading.js").Reading} reading @param {AbortSignal} signal */
  constructor(reading, signal) {
    this.#reading = reading;
    this.#signal = signal;
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { chapter, stage } = this.#reading;
    const last = this.#shown[this.#shown.length - 1];
    const target = direction > 0 ? last + 1 : this.#atEnding ? last : this.#shown[0] - 1;
    if (target < 0) this.#reading.toPreviousChapter();
    else if (target < chapter.pages.length) this.goTo({ index: target }, "turn");
    else if (!this.#reading.toNextChapter()) {
      this.#turns++;
      this.#atEnding = true;
      setWaiting(false);
      stage.replaceChildren(this.#reading.ending());
    }
  }

  /** @param {{index: number}} position @param {Move} [move] */
  async goTo({ index }, move) {
    const turn = ++this.#turns;
    const isStale = () => turn !== this.#turns || this.#signal.aborted;
    const began = performance.now();
    const backwards = index < this.#shown[0];
    const isBook = this.#reading.layout.mode === "book";
    this.#atEnding = false;

    let pages;
    let preloaded = true;
    // A page is only known to be wide once it has come, and that can change which pages belong together.
    do {
      this.#shown = this.#spreadAt(index);
      this.#report(isBook ? undefined : move);
      pages = this.#reading.load(this.#shown, backwards);
      preloaded &&= pages.every((page) => page.state === "ready");
      setWaiting(true);
      await Promise.all(pages.map((page) => page.settled.then(() => page.image.decode()).catch(() => {})));
      if (isStale()) return;
    } while (this.#shown.join() !== this.#spreadAt(index).join());

    if (isBook) this.#report(move);
    this.#draw(pages);
    await painted();
    if (isStale() || document.hidden || pages.some((page) => page.state !== "ready")) return;
    dispatchEvent(new CustomEvent("pagewarm:view", { detail: { wait: performance.now() - began, preloaded } }));
    this.#decodeNext();
  }

  /** @param {Move} [move] */
  #report(move) {
    const last = this.#shown[this.#shown.length - 1];
    const atEnd = last === this.#reading.chapter.pages.length - 1;
    this.#reading.movedTo({ index: atEnd ? last : this.#shown[0], offset: 0 }, { counted: this.#shown, atEnd }, move);
  }

  /** @param {number} index */
  #spreadAt(index) {
    const { chapter, layout } = this.#reading;
    if (layout.mode !== "book") return [index];
    return spreadAt(index, chapter.pages.length, (other) => this.#reading.isWide(other), layout.shifted);
  }

  /** @param {import("./pages.js").Page[]} pages */
  #draw(pages) {
    const contents = pages.map((page, side) => this.#reading.contentOf(page, this.#shown[side]));
    const leaves = contents.map((content) => element("div", { className: "leaf" }, content));
    this.#reading.stage.replaceChildren(...leaves);
    setWaiting(false);
  }

  /** Decoding a large scan takes several frames, which are better spent before the turn. */
  #decodeNext() {
    const { chapter, loader } = this.#reading;
    const next = this.#shown[this.#shown.length - 1] + 1;
    for (const { url } of chapter.pages.slice(next, next + this.#shown.length)) {
      const page = loader.page(url);
      page.settled.then(() => page.image.decode()).catch(() => {});
    }
  }
}
