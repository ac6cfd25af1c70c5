// Which pages lie open together in book mode. A wide page stands alone, and divides the chapter into runs that are
// paired, and shifted, each by itself. The cover stands alone too, unless its run is shifted.
import { digestOf } from "./remembered.js";

/** @typedef {Pick<import("./reading.js").Reading, "chapter" | "layout" | "wide">} Book */

const KEPT_SHIFTS = 20;

/** The wide page that begins page `index`'s run, as a layout names it. @param {Book} book @param {number} index */
function headOfRun({ chapter, wide }, index) {
  const head = chapter.pages[wide.lastUpTo(index)];
  return head && digestOf(head.url);
}

/** @param {Book} book @param {number} index */
export function isShiftedAt(book, index) {
  const head = headOfRun(book, index);
  return head ? book.layout.shiftedAfter.includes(head) : book.layout.shifted;
}

/** The change of layout that shifts page `index`'s run, or shifts it back. @param {Book} book @param {number} index */
export function shiftAt(book, index) {
  const { shifted, shiftedAfter } = book.layout;
  const head = headOfRun(book, index);
  if (!head) return { shifted: !shifted };
  const others = shiftedAfter.filter((other) => other !== head);
  return { shiftedAfter: shiftedAfter.includes(head) ? others : [head, ...others].slice(0, KEPT_SHIFTS) };
}

/** In reading order. A page that is not known to be wide counts as narrow. @param {Book} book @param {number} index */
export function spreadAt(book, index) {
  const { chapter, wide } = book;
  if (wide.has(index)) return [index];
  const start = wide.lastUpTo(index) + 1;
  const firstPair = start + Number(isShiftedAt(book, index) !== (start === 0));
  const first = index - Math.abs((index - firstPair) % 2);
  return [first, first + 1].filter((page) => page >= start && page < chapter.pages.length && !wide.has(page));
}
