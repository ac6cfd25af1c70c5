// What the reader says in place of pages, or over them.
import { urlOf } from "../api.js";
import { byId, element } from "../dom.js";
import { addressOf, isDownload, nameOf, parentOf, pathOf, titleOf } from "./address.js";

/** Shows a line for about as long as it takes to read. @param {string} text */
export function toast(text) {
  const line = byId("toast", HTMLElement);
  line.textContent = text;
  for (const animation of line.getAnimations()) animation.cancel();
  line.animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, 1500 + 50 * text.length);
}

/** The spinner only appears if the wait goes on. @param {boolean} waiting */
export const setWaiting = (waiting) => document.body.classList.toggle("waiting", waiting);

/** @param {string} title @param {string} detail @param {import("../dom.js").Child[]} actions */
export function notice(title, detail, ...actions) {
  const buttons = element("div", { className: "actions" }, ...actions);
  return element("div", { className: "notice" }, element("strong", {}, title), element("p", {}, detail), buttons);
}

/** @param {string} title @param {string} cause @param {() => void} retry @param {Node} [otherWay] */
export function failure(title, cause, retry, otherWay) {
  const button = element("button", { className: "primary", onclick: retry }, "Try again");
  return Object.assign(notice(title, cause, button, otherWay), { role: "alert" });
}

/** @param {string} folder */
export const linkUpTo = (folder) =>
  element("a", { className: "button", href: addressOf(folder) }, `Back to ${titleOf(nameOf(folder))}`);

/** Where a listing's `url` leads. @param {string} url @param {number} [page] */
export const linkTarget = (url, page) =>
  isDownload(url) ? { href: urlOf(url), target: "_blank" } : { href: addressOf(pathOf(url), page) };

/**
 * Follows a chapter's last page.
 * @param {import("./reading.js").Chapter} chapter
 * @param {() => void} onclick For the link to the next.
 */
export function ending({ path, nextUrl }, onclick) {
  const next = nextUrl && titleOf(nameOf(nextUrl));
  return notice(
    `End of ${titleOf(nameOf(path))}`,
    next ? `Next: ${next}` : "That was the last chapter.",
    nextUrl && element("a", { className: "button primary", onclick, ...linkTarget(nextUrl, 1) }, "Next chapter"),
    linkUpTo(parentOf(path)),
  );
}
