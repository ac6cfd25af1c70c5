// Flow mode: one long column. Every page has a slot, but only those near the screen hold an image.
import { element } from "../dom.js";
import { setWaiting } from "./notices.js";

/** The page at this share of the screen's height is the one that the counter names. */
const READING_LINE = 0.1;

/** @implements {View} */
export class FlowView {
  /** @typedef {import("./reading.js").View} View */
  /** @typedef {import("./reading.js").Position} Position */
  /** @typedef {import("./reading.js").Move} Move */
  #reading;
  #signal;
  #slots;
  /** @type {WeakMap<HTMLElement, import("./pages.js").Page>} */
  #held = new WeakMap();
  /** Those that have taken their page's height. @type {WeakSet<HTMLElement>} */
  #sized = new WeakSet();
  /** @type {Position} */
  #position = { index: 0, offset: 0 };
  /** The point that stays put while slots take their heights: in the last page that was on screen. */
  #anchor = this.#position;
  /** The reader has not scrolled since `goTo`, so the position it was given stands. */
  #isPinned = true;
  /** @type {Move | undefined} */
  #move;
  /** As this view left it. Any other value is the reader's doing. */
  #scrollY = 0;

  /** @param {import("./reading.js").Reading} reading @param {AbortSignal} signal */
  constructor(reading, signal) {
    this.#reading = reading;
    this.#signal = signal;
    this.#slots = reading.chapter.pages.map(() => element("div", { className: "slot" }));
    reading.stage.replaceChildren(reading.ending());
    for (const slot of this.#slots) reading.stage.lastChild?.before(slot);
    setWaiting(false);

    addEventListener("scroll", () => this.#noteScroll() && this.#update(), { passive: true, signal });
    let width = this.#slots[0].offsetWidth;
    const resized = () => {
      this.#move = undefined;
      // Turning a phone changes every page's height. Its address bar coming and going does not.
      if (width === this.#slots[0].offsetWidth) return this.#update();
      width = this.#slots[0].offsetWidth;
      this.goTo(this.#position);
    };
    addEventListener("resize", resized, { signal });
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const atBottom = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
    if (direction > 0 && atBottom) this.#reading.toNextChapter();
    else if (direction < 0 && scrollY <= 0) this.#reading.toPreviousChapter();
    else scrollBy({ top: direction * innerHeight * 0.85, behavior });
  }

  /** @param {Position} position @param {Move} [move] */
  goTo({ index, offset }, move) {
    this.#anchor = this.#position = { index, offset };
    this.#isPinned = true;
    this.#move = move;
    this.#scrollToPosition();
    this.#update();
  }

  #scrollToPosition() {
    const { index, offset } = this.#position;
    this.#scrollBy(index === 0 && offset === 0 ? -scrollY : this.#heightOf(this.#position));
  }

  /** Even a scroll by nothing would stop one that the reader has just begun. @param {number} pixels */
  #scrollBy(pixels) {
    if (Math.abs(pixels) >= 1) scrollBy(0, pixels);
  }

  /** How far below the screen's top a point is. @param {Position} point */
  #heightOf({ index, offset }) {
    const { top, height } = this.#slots[index].getBoundingClientRect();
    return top + offset * height;
  }

  /** Whether the reader has scrolled since the last update. */
  #noteScroll() {
    if (scrollY === this.#scrollY) return false;
    this.#isPinned = false;
    this.#move = "turn";
    return true;
  }

  /** The slot at a height on the screen, or the nearest. @param {number} y */
  #indexAt(y) {
    let [low, high] = [0, this.#slots.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#slots[middle].getBoundingClientRect().bottom > y) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  #onScreen() {
    const [first, last] = [this.#indexAt(1), this.#indexAt(innerHeight - 1)];
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  }

  #update() {
    this.#scrollY = scrollY;
    const shown = this.#onScreen();
    if (!this.#isPinned) {
      const { top, height } = this.#slots[shown[0]].getBoundingClientRect();
      this.#position = { index: shown[0], offset: Math.min(Math.max(-top / height, 0), 1) };
      const seen = shown.find((index) => this.#sized.has(this.#slots[index]));
      if (seen !== undefined) this.#anchor = { index: seen, offset: 0 };
    }
    const final = this.#slots.length - 1;
    const atEnd = this.#sized.has(this.#slots[final]) && this.#heightOf({ index: final, offset: 1 }) <= innerHeight;
    const counted = [atEnd ? final : this.#indexAt(innerHeight * READING_LINE)];
    this.#reading.movedTo(this.#position, { counted, atEnd }, this.#move);
    this.#reading.load(shown);
    const last = Math.min(final, shown[shown.length - 1] + 2);
    for (let index = Math.max(0, shown[0] - 1); index <= last; index++) this.#fill(index);
  }

  /** @param {number} index */
  async #fill(index) {
    const slot = this.#slots[index];
    const page = this.#reading.loader.page(this.#reading.chapter.pages[index].url);
    if (this.#held.get(slot) === page) return;
    this.#held.set(slot, page);
    page.image.alt = "";
    slot.classList.remove("ready");
    slot.replaceChildren(page.image);

    await page.settled;
    if (this.#signal.aborted || page.image.parentNode !== slot) return;
    this.#keepingPlace(() => {
      const content = this.#reading.contentOf(page, index);
      if (content !== page.image) return slot.replaceChildren(content);
      slot.style.aspectRatio = `${page.image.naturalWidth} / ${page.image.naturalHeight}`;
      slot.classList.add("ready");
      this.#sized.add(slot);
    });
    this.#update();
  }

  /** Holds still what is being read while a slot takes its page's height. @param {() => void} change */
  #keepingPlace(change) {
    this.#noteScroll();
    const before = this.#heightOf(this.#anchor);
    change();
    if (this.#isPinned) this.#scrollToPosition();
    else this.#scrollBy(this.#heightOf(this.#anchor) - before);
  }
}
