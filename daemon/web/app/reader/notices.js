// What the reader says in place of pages, or over them.
import { urlOf } from "../api.js";
import { byId, element } from "../dom.js";
import { addressOf, isFile, nameOf, parentOf, pathOf, titleOf } from "./address.js";
import { willDownload } from "./files.js";

/** @typedef {import("../dom.js").Child} Child */

/** Shows a line for about as long as it takes to read. @param {string} text */
export function toast(text) {
  const line = byId("toast", HTMLElement);
  line.textContent = text;
  for (const animation of line.getAnimations()) animation.cancel();
  line.animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, 1500 + 50 * text.length);
}

/** The spinner only appears if the wait goes on. @param {boolean} waiting */
export const setWaiting = (waiting) => document.body.classList.toggle("waiting", waiting);

/** @param {string} title @param {string} detail @param {Child[]} actions */
export function notice(title, detail, ...actions) {
  const buttons = element("div", { className: "actions" }, ...actions);
  return element("div", { className: "notice" }, element("strong", {}, title), element("p", {}, detail), buttons);
}

/** @param {string} title @param {string} cause @param {() => void} retry @param {Child[]} otherWays */
export function failure(title, cause, retry, ...otherWays) {
  const button = element("button", { className: "primary", onclick: retry }, "Try again");
  return Object.assign(notice(title, cause, button, ...otherWays), { role: "alert" });
}

/** @param {string} folder */
export const linkUpTo = (folder) =>
  element("a", { className: "button", href: addressOf(folder) }, `Back to ${titleOf(nameOf(folder))}`);

/** Where a listing's `url` leads. @param {string} url @param {number} [page] */
export function linkTarget(url, page) {
  if (!isFile(url)) return { href: addressOf(pathOf(url), page) };
  return { href: urlOf(url), ...(willDownload(url) ? { download: "" } : { target: "_blank" }) };
}

/** @param {string} url The next chapter's. @param {Partial<HTMLAnchorElement>} [more] */
export function linkOnTo(url, more) {
  const properties = { className: "button", title: titleOf(nameOf(url)), ...linkTarget(url, 1), ...more };
  return element("a", properties, willDownload(url) ? "Download the next chapter" : "Next chapter");
}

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
    nextUrl && linkOnTo(nextUrl, { className: "button primary", onclick }),
    linkUpTo(parentOf(path)),
  );
}
