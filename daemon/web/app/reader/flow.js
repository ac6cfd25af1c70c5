// Flow mode: one long column. Every page has a slot, but only those near the screen hold an image.
import { element } from "../dom.js";
import { ending, setWaiting } from "./notices.js";

/** The page at this share of the screen's height is the one being read. */
const READING_LINE = 0.1;

/** @implements {View} */
export class FlowView {
  /** @typedef {import("./reading.js").View} View */
  #reading;
  #signal;
  #slots;
  /** @type {WeakMap<HTMLElement, import("./pages.js").Page>} */
  #held = new WeakMap();

  /** @param {import("./reading.js").Reading} reading @param {AbortSignal} signal */
  constructor(reading, signal) {
    this.#reading = reading;
    this.#signal = signal;
    this.#slots = reading.chapter.pages.map(() => element("div", { className: "slot" }));
    reading.stage.replaceChildren(ending(reading.chapter));
    for (const slot of this.#slots) reading.stage.lastChild?.before(slot);
    setWaiting(false);

    addEventListener("scroll", () => this.#update(), { passive: true, signal });
    let width = this.#slots[0].offsetWidth;
    const resized = () => {
      // Turning a phone changes every page's height. Its address bar coming and going does not.
      if (width === this.#slots[0].offsetWidth) return this.#update();
      width = this.#slots[0].offsetWidth;
      this.goTo(reading.index);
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

  /** @param {number} index */
  goTo(index) {
    if (index === 0) scrollTo(0, 0);
    else this.#slots[index].scrollIntoView();
    this.#update();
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
    const final = this.#slots.length - 1;
    const finished = this.#slots[final].getBoundingClientRect().bottom <= innerHeight;
    const current = finished ? final : this.#indexAt(innerHeight * READING_LINE);
    const shown = this.#onScreen();
    this.#reading.movedTo(shown, { current });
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
      const content = this.#reading.contentOf(page, index, () => this.#update());
      if (content !== page.image) return slot.replaceChildren(content);
      slot.style.aspectRatio = `${page.image.naturalWidth} / ${page.image.naturalHeight}`;
      slot.classList.add("ready");
    });
    this.#update();
  }

  /** Holds still what is being read while a slot takes its page's height. @param {() => void} change */
  #keepingPlace(change) {
    const slots = this.#onScreen().map((index) => this.#slots[index]);
    const middle = scrollY + innerHeight / 2;
    const anchor = slots.find((slot) => slot.classList.contains("ready") && slot.offsetTop <= middle);
    const top = () => (anchor ?? slots[0]).getBoundingClientRect().top;
    const before = top();
    change();
    if (top() !== before) scrollBy(0, top() - before);
  }
}
