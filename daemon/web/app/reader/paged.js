// Page and book modes: one page, or one spread, fills the screen.
import { element } from "../dom.js";
import { setWaiting } from "./notices.js";
import { spreadAt } from "./pairs.js";

/** A page waits this long to be paired. Then it is shown alone until the pages before it have been measured. */
const PAIRING_PATIENCE_MS = 300;

const pause = (/** @type {number} */ ms) => new Promise((resume) => setTimeout(resume, ms));

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** @param {import("./pages.js").Page} page */
const decoded = (page) => page.settled.then(() => page.image.decode()).catch(() => {});

/** @implements {View} */
export class PagedView {
  /** @typedef {import("./reading.js").View} View */
  /** @typedef {import("./reading.js").Move} Move */
  #reading;
  #signal;
  #shown = [0];
  /**
   * The page that is wanted, until it is drawn. A function, since where quick turns end depends on which of the pages
   * passed over prove to be wide.
   * @type {(() => number) | undefined}
   */
  #wanted;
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
    const [wanted, shown, final] = [this.#wanted, this.#shown, chapter.pages.length - 1];
    const beside = () => {
      const spread = wanted ? this.#likelySpreadAt(wanted()) : shown;
      return direction > 0 ? spread[spread.length - 1] + 1 : spread[0] - 1;
    };
    if (this.#atEnding && direction < 0) this.#show(() => final, "turn");
    else if (beside() < 0) this.#reading.toPreviousChapter();
    else if (beside() <= final) this.#show(() => Math.min(Math.max(beside(), 0), final), "turn");
    else if (!this.#reading.toNextChapter()) {
      this.#turns++;
      this.#atEnding = true;
      setWaiting(false);
      stage.replaceChildren(this.#reading.ending());
    }
  }

  /** @param {{index: number}} position @param {Move} [move] */
  goTo({ index }, move) {
    this.#show(() => index, move);
  }

  /** @param {() => number} wanted @param {Move} [move] */
  async #show(wanted, move) {
    const turn = ++this.#turns;
    const isStale = () => turn !== this.#turns || this.#signal.aborted;
    const began = performance.now();
    const backwards = wanted() < this.#shown[0];
    const { layout, wide } = this.#reading;
    const isBook = layout.mode === "book";
    this.#wanted = wanted;
    this.#atEnding = false;

    let pages;
    let preloaded = true;
    // A page is only known to be wide once it has come, and that can change which pages belong together.
    do {
      const index = wanted();
      this.#shown = this.#isUnpaired(index) ? [index] : this.#likelySpreadAt(index);
      this.#report(isBook ? undefined : move);
      pages = this.#reading.load(this.#shown, backwards);
      preloaded &&= pages.every((page) => page.state === "ready");
      setWaiting(true);
      await Promise.all(pages.map(decoded));
      if (this.#isUnpaired(index)) await Promise.race([wide.measureBefore(index, isStale), pause(PAIRING_PATIENCE_MS)]);
      if (isStale()) return;
    } while (!this.#isUnpaired(this.#shown[0]) && this.#shown.join() !== this.#likelySpreadAt(wanted()).join());

    this.#wanted = undefined;
    if (isBook) this.#report(move);
    this.#draw(pages);
    const [first] = this.#shown;
    if (this.#isUnpaired(first)) {
      wide.measureBefore(first, isStale).then(() => isStale() || this.goTo({ index: first }, move));
    }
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

  /** Whether a page before this one may yet prove to be wide, and give it another partner. @param {number} index */
  #isUnpaired(index) {
    return this.#reading.layout.mode === "book" && this.#reading.wide.unknownBefore(index).length > 0;
  }

  /** @param {number} index */
  #likelySpreadAt(index) {
    return this.#reading.layout.mode === "book" ? spreadAt(this.#reading, index) : [index];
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
    for (const { url } of chapter.pages.slice(next, next + this.#shown.length)) decoded(loader.page(url));
  }
}
