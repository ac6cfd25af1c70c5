// Page and book modes: one page, or one spread, fills the screen.
import { element } from "../dom.js";
import { ending, setWaiting } from "./notices.js";
import { spreadAt } from "./spreads.js";

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** @implements {View} */
export class PagedView {
  /** @typedef {import("./reading.js").View} View */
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
    else if (target < chapter.pages.length) this.goTo(target);
    else if (!this.#reading.toNextChapter()) {
      this.#turns++;
      this.#atEnding = true;
      setWaiting(false);
      stage.replaceChildren(ending(chapter));
    }
  }

  /** @param {number} index */
  async goTo(index) {
    const turn = ++this.#turns;
    const isStale = () => turn !== this.#turns || this.#signal.aborted;
    const began = performance.now();
    const backwards = index < this.#shown[0];
    this.#atEnding = false;

    let pages;
    let preloaded = true;
    // A page is only known to be wide once it has come, and that can change which pages belong together.
    do {
      this.#shown = this.#spreadAt(index);
      pages = this.#reading.movedTo(this.#shown, { backwards });
      preloaded &&= pages.every((page) => page.state === "ready");
      setWaiting(true);
      await Promise.all(pages.map((page) => page.settled.then(() => page.image.decode()).catch(() => {})));
      if (isStale()) return;
    } while (this.#shown.join() !== this.#spreadAt(index).join());

    this.#draw(pages, index);
    await painted();
    if (isStale() || document.hidden || pages.some((page) => page.state !== "ready")) return;
    dispatchEvent(new CustomEvent("pagewarm:view", { detail: { wait: performance.now() - began, preloaded } }));
    this.#decodeNext();
  }

  /** @param {number} index */
  #spreadAt(index) {
    const { chapter, loader, layout } = this.#reading;
    if (layout.mode !== "book") return [index];
    return spreadAt(index, chapter.pages.length, (other) => loader.isWide(chapter.pages[other].url), layout.shifted);
  }

  /** @param {import("./pages.js").Page[]} pages @param {number} index */
  #draw(pages, index) {
    const leaves = pages.map((page, side) => {
      const content = this.#reading.contentOf(page, this.#shown[side], () => this.goTo(index));
      return element("div", { className: "leaf" }, content);
    });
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
