import { byId, element, press } from "../dom.js";
import { addressOf, nameOf, parentOf, titleOf } from "./address.js";
import { willDownload } from "./files.js";
import { linkTarget } from "./notices.js";

/** The bars above and below the pages. */
export class Controls {
  #reading;
  #root = byId("reading", HTMLElement);
  #slider = byId("slider", HTMLInputElement);
  #counter = byId("counter", HTMLOutputElement);
  #modes = byId("modes", HTMLElement);
  #direction = byId("direction", HTMLButtonElement);
  #pairing = byId("pairing", HTMLButtonElement);

  /** @param {import("./reading.js").Reading} reading @param {AbortSignal} signal */
  constructor(reading, signal) {
    this.#reading = reading;
    const { path, pages, subfolders } = reading.chapter;
    byId("chapter", HTMLElement).textContent = titleOf(nameOf(path));
    byId("series", HTMLElement).textContent = titleOf(nameOf(parentOf(path)));
    byId("back", HTMLAnchorElement).href = addressOf(parentOf(path));
    // A chapter is never shown as a folder, so this is the only way into them.
    const links = subfolders.map(({ name, url }) =>
      element("a", { className: "button", ...linkTarget(url) }, willDownload(url) && "Download ", name),
    );
    byId("subfolders", HTMLElement).replaceChildren(...links);
    this.#slider.max = String(pages.length);

    const on = (/** @type {Element} */ target, /** @type {string} */ type, /** @type {() => unknown} */ action) =>
      target.addEventListener(type, action, { signal });
    // Dragging only counts; loading every page on the way would send read-ahead chasing.
    on(this.#slider, "input", () => this.showPosition([this.#slider.valueAsNumber - 1]));
    on(this.#slider, "change", () => reading.jumpTo(this.#slider.valueAsNumber - 1));
    for (const button of this.#modes.querySelectorAll("button")) {
      const mode = /** @type {import("./layout.js").Layout["mode"]} */ (button.value);
      on(button, "click", () => reading.changeLayout({ mode }));
    }
    on(this.#direction, "click", () => this.flipDirection());
    on(this.#pairing, "click", () => reading.shiftPairs());
    const fullscreen = byId("fullscreen", HTMLButtonElement);
    fullscreen.hidden = !document.fullscreenEnabled;
    on(fullscreen, "click", () => this.toggleFullscreen());
  }

  flipDirection() {
    this.#reading.changeLayout({ rightToLeft: !this.#reading.layout.rightToLeft });
  }

  toggleFullscreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
  }

  /** @param {boolean} [visible] Left out, it toggles. */
  showBars(visible) {
    const bare = this.#root.classList.toggle("bare", visible === undefined ? undefined : !visible);
    if (bare) this.#root.classList.add("begun");
  }

  /** @param {number[]} shown */
  showPosition(shown) {
    const text = `${shown.map((index) => index + 1).join("–")} / ${this.#slider.max}`;
    if (this.#counter.value !== text) this.#counter.value = text;
    this.#slider.valueAsNumber = shown[shown.length - 1] + 1;
  }

  showLayout() {
    const { mode, rightToLeft } = this.#reading.layout;
    this.#root.dataset.mode = mode;
    this.#reading.stage.dir = this.#slider.dir = rightToLeft && mode !== "flow" ? "rtl" : "ltr";
    press(this.#modes, mode);
    this.#direction.textContent = rightToLeft ? "Right to left" : "Left to right";
    this.#direction.disabled = mode === "flow";
    this.#pairing.disabled = mode !== "book";
  }

  /** @param {boolean} shifted */
  showShift(shifted) {
    this.#pairing.setAttribute("aria-pressed", String(shifted));
  }
}
