// Keys, taps and swipes while reading.
import { addressOf, parentOf } from "./address.js";

/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {import("./controls.js").Controls} Controls */

const SWIPE_PX = 40;
/** The mouse brings the bars back this near the top or the bottom. */
const EDGE_PX = 64;

/** @param {EventTarget | null} target */
const controlAt = (target) => (target instanceof Element ? target.closest("a, button, input") : null);

/** While the page is pinched larger, a finger pans it. */
const isZoomed = () => (visualViewport?.scale ?? 1) > 1.01;

/** @param {Reading} reading @param {Controls} controls @param {AbortSignal} signal */
export function listenForInput(reading, controls, signal) {
  const step = (/** @type {1 | -1} */ direction) => {
    controls.showBars(false);
    reading.view.step(direction);
  };
  const towards = (/** @type {"left" | "right"} */ side) =>
    step((side === "left") === (reading.stage.dir === "rtl") ? 1 : -1);

  listenForKeys(reading, controls, { step, towards }, signal);
  listenForPointer(reading, controls, towards, signal);
  listenForSwipes(reading, towards, signal);
}

/**
 * @param {Reading} reading
 * @param {Controls} controls
 * @param {{step(direction: 1 | -1): void, towards(side: "left" | "right"): void}} moves
 * @param {AbortSignal} signal
 */
function listenForKeys(reading, controls, { step, towards }, signal) {
  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const actions = {
    arrowleft: () => towards("left"),
    arrowright: () => towards("right"),
    arrowup: () => step(-1),
    arrowdown: () => step(1),
    pageup: () => step(-1),
    pagedown: () => step(1),
    " ": (event) => step(event.shiftKey ? -1 : 1),
    home: () => reading.jumpTo(0),
    end: () => reading.jumpTo(reading.chapter.pages.length - 1),
    escape: () => (location.hash = addressOf(parentOf(reading.chapter.path))),
    1: () => reading.changeLayout({ mode: "page" }),
    2: () => reading.changeLayout({ mode: "book" }),
    3: () => reading.changeLayout({ mode: "flow" }),
    d: () => controls.flipDirection(),
    s: () => reading.shiftPairs(),
    f: () => controls.toggleFullscreen(),
    m: () => controls.showBars(),
  };
  const pressed = (/** @type {KeyboardEvent} */ event) => {
    const key = event.key.toLowerCase();
    const scrolls = reading.layout.mode === "flow" && (key === "arrowup" || key === "arrowdown");
    const pressesButton = key === " " && event.target instanceof HTMLButtonElement;
    if (scrolls) controls.showBars(false);
    if (scrolls || pressesButton || event.ctrlKey || event.altKey || event.metaKey || !actions[key]) return;
    event.preventDefault();
    actions[key](event);
  };
  addEventListener("keydown", pressed, { signal });
}

/**
 * @param {Reading} reading
 * @param {Controls} controls
 * @param {(side: "left" | "right") => void} towards
 * @param {AbortSignal} signal
 */
function listenForPointer(reading, controls, towards, signal) {
  const clicked = (/** @type {MouseEvent} */ event) => {
    const control = controlAt(event.target);
    if (control instanceof HTMLElement) {
      // Focus left on a clicked button would take the next press of the space bar.
      if (event.detail > 0) control.blur();
    } else if (event.target instanceof Node && reading.stage.contains(event.target)) {
      const third = Math.floor((3 * event.clientX) / innerWidth);
      if (third === 1 || reading.layout.mode === "flow" || isZoomed()) controls.showBars();
      else towards(third === 0 ? "left" : "right");
    }
  };
  const moved = (/** @type {PointerEvent} */ { pointerType, clientY }) => {
    if (pointerType === "mouse" && Math.min(clientY, innerHeight - clientY) < EDGE_PX) controls.showBars(true);
  };
  // Safari sends no click from a tap unless an element below the body listens for one.
  reading.stage.parentElement?.addEventListener("click", clicked, { signal });
  addEventListener("pointermove", moved, { signal });
  for (const type of ["wheel", "touchmove"]) {
    reading.stage.addEventListener(type, () => controls.showBars(false), { passive: true, signal });
  }
}

/** @param {Reading} reading @param {(side: "left" | "right") => void} towards @param {AbortSignal} signal */
function listenForSwipes(reading, towards, signal) {
  /** @type {Touch | undefined} */
  let start;
  const touched = (/** @type {TouchEvent} */ { touches }) => (start = touches.length === 1 ? touches[0] : undefined);
  const lifted = (/** @type {TouchEvent} */ { changedTouches: [end] }) => {
    if (!start || reading.layout.mode === "flow" || isZoomed()) return;
    const [across, down] = [end.clientX - start.clientX, end.clientY - start.clientY];
    if (Math.abs(across) > Math.max(SWIPE_PX, Math.abs(down))) towards(across > 0 ? "left" : "right");
  };
  reading.stage.addEventListener("touchstart", touched, { passive: true, signal });
  reading.stage.addEventListener("touchend", lifted, { signal });
}
