// Addresses look like "#/Series/Chapter%201?page=12". A path stays percent-encoded throughout the reader, because that
// is the only form that keeps a name whose bytes are not UTF-8.
import { ownAccount } from "../api.js";
import { noteOwner } from "../handover.js";

/** @typedef {{path: string, page?: number}} Address `page` counts from 1; Infinity is the last. */

/** @param {string} hash @returns {Address} */
function parseAddress(hash) {
  const [, typed, query] = /^#?([^?]*)(.*)$/s.exec(hash) ?? ["", "", ""];
  // Dot segments and backslashes would lead a request to another route.
  const names = typed.replaceAll("\\", "%5C").replaceAll("#", "%23").split("/");
  const path = names.filter((name) => !/^(\.|%2e){0,2}$/i.test(name)).join("/");
  const asked = new URLSearchParams(query).get("page");
  const page = asked === "last" ? Infinity : Math.floor(Number(asked));
  return { path, page: page >= 1 ? page : undefined };
}

/** @param {string} path @param {number} [page] */
export const addressOf = (path, page) => `#/${path}${page ? `?page=${page === Infinity ? "last" : page}` : ""}`;

/** Changes the current entry of the history, and makes it this user's. @param {string} address @param {object} state */
export function replaceAddress(address, state) {
  try {
    history.replaceState({ ...state, account: ownAccount() }, "", address);
  } catch {
    // Safari refuses after a hundred changes in quick succession; a later one catches up.
  }
}

/** Where the current entry leads this user: to the library, if another user left it. Needs an open session. */
export function claimAddress() {
  if (!history.state) replaceAddress(location.href, {});
  else if (history.state.account !== ownAccount()) replaceAddress(addressOf(""), {});
  noteOwner();
  return parseAddress(location.hash);
}

/** Browsers stop a page from navigating if it changes its history a few hundred times in ten seconds. */
const REWRITE_EVERY_MS = 150;

/** The entry of the history that is current now. Its state outlasts a reload, and comes back with Back. */
export class HistoryEntry {
  #address = location.hash;
  /** @type {(() => void) | undefined} */
  #unwritten;
  #timer = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    signal.addEventListener("abort", () => {
      this.#write();
      clearTimeout(this.#timer);
    });
  }

  /** @param {string} address @param {object} state */
  set(address, state) {
    this.#unwritten = () => replaceAddress(address, state);
    if (address !== this.#address || !this.#timer) this.#write();
  }

  #write() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    // The address changes before `hashchange` says so, and is then another entry's.
    if (!this.#unwritten || location.hash !== this.#address) return;
    this.#unwritten();
    this.#unwritten = undefined;
    this.#address = location.hash;
    this.#timer = setTimeout(() => this.#write(), REWRITE_EVERY_MS);
  }
}

/** Whether a listing's `url` is a file for the browser, such as a PDF, and has no entries. @param {string} url */
export const isFile = (url) => url.startsWith("/files/");

/** @param {string} url From a listing. */
export const pathOf = (url) => url.replace(/^\/(api\/list|files)\/?/, "");

/** @param {string} path */
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** The last name in a path, as a listing spells it. @param {string} path */
export function nameOf(path) {
  const decoded = (/** @type {string} */ run) =>
    new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16)));
  return path.slice(path.lastIndexOf("/") + 1).replace(/(%[\da-f]{2})+/gi, decoded);
}

/** A name without its archive's extension. @param {string} name */
export const titleOf = (name) => name.replace(/(.)\.(cb[zr7t]|zip|rar|7z)$/i, "$1") || "Library";

/** The entry of `folder` that leads to `path`; empty if none does. @param {string} folder @param {string} path */
export function nameBelow(folder, path) {
  const [outer, inner] = [folder, path].map((each) => trailOf(each).map(nameOf));
  return outer.every((name, depth) => name === inner[depth]) ? (inner[outer.length] ?? "") : "";
}

/** "A", "A/B" and "A/B/C", for the last of these. @param {string} path */
export function trailOf(path) {
  const names = path ? path.split("/") : [];
  return names.map((_, depth) => names.slice(0, depth + 1).join("/"));
}
