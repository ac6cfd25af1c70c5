import { Refusal, getJson, request, urlOf } from "../api.js";
import { messageOf } from "../dom.js";
import { toast } from "./notices.js";
import { recall, remember } from "./remembered.js";

/**
 * @typedef {object} Place
 * @property {string | null} url The page's.
 * @property {number} number
 * @property {number | null} offset The share of the page that has been scrolled past. Null once all of it was seen.
 * @property {number[]} wide The numbers of the pages that are known to be spreads.
 * @property {number | null} measuredFrom From this page up to the saved one, `wide` leaves out none.
 */
/** @typedef {Place & {savedAt: number}} DatedPlace */
/** @typedef {DatedPlace & {chapterUrl: string, pages: number}} SavedPage */
/** @typedef {{recent: SavedPage[], chapters: SavedPage[]}} SavedPages */

const SAVE_AFTER_MS = 400;
const LONGEST_PAUSE_MS = 10_000;
/** Long enough for a disk to wake. Once there has been trouble, it must not keep anyone from reading again. */
const PATIENCE_MS = { atFirst: 15_000, afterTrouble: 1000 };
/** The daemon will never take such a save. */
const FINAL_STATUSES = [400, 404, 422];

/** @param {SavedPage} saved */
export const isFinished = ({ number, pages, offset }) => number >= pages && offset === null;

/**
 * The user's saved pages. A save is kept, past the tab's end if need be, until the daemon has it. Each is dated, so
 * that sending it late or twice does no harm. Nothing here rejects: a problem is shown once, and the answer is then
 * undefined.
 */
export class Progress {
  #session;
  /** By chapter. @type {Map<string, DatedPlace>} */
  #unsent = new Map();
  /** @type {Map<DatedPlace, Promise<void>>} */
  #sending = new Map();
  #latest = 0;
  #isDue = false;
  #pause = SAVE_AFTER_MS;
  #complained = false;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
    addEventListener("pagehide", () => this.#send());
    document.addEventListener("visibilitychange", () => this.#send());
  }

  /** Takes over what this user's earlier tabs could not send. Call it once the session is open. */
  adoptUnsent() {
    for (const [chapter, place] of this.#stored()) if (!this.#unsent.has(chapter)) this.#unsent.set(chapter, place);
    this.#send();
  }

  /**
   * @param {string} chapter
   * @param {{resuming: boolean}} purpose If not resuming, read-ahead is left where it is.
   * @returns {Promise<SavedPage | undefined>}
   */
  async inChapter(chapter, { resuming }) {
    const saved = await this.#ask(`/api/progress/${chapter}`, resuming ? {} : { "X-Read-Ahead": "0" });
    const unsent = this.#unsent.get(chapter);
    return unsent && unsent.savedAt > (saved?.savedAt ?? 0) ? { ...saved, ...unsent } : saved;
  }

  /** @param {string} folder @returns {Promise<SavedPages | undefined>} */
  inFolder(folder) {
    return this.#ask(`/api/saved/${folder}`, {});
  }

  /** @param {string} chapter @param {Place} place */
  save(chapter, place) {
    this.#latest = Math.max(this.#latest + 1, this.#session.now());
    this.#unsent.set(chapter, { ...place, savedAt: this.#latest });
    this.#sendSoon();
  }

  /** Resolves when every save has been tried, or when that has taken too long. */
  flush(signal = this.#patience()) {
    this.#send();
    return Promise.race([Promise.all(this.#sending.values()), new Promise((resume) => (signal.onabort = resume))]);
  }

  /** @param {string} route @param {HeadersInit} headers */
  async #ask(route, headers) {
    const signal = this.#patience();
    await this.flush(signal);
    return getJson(route, { signal, headers }).catch((thrown) =>
      this.#complain(signal.aborted ? "Saved pages did not arrive in time." : messageOf(thrown)),
    );
  }

  #patience() {
    return AbortSignal.timeout(this.#complained ? PATIENCE_MS.afterTrouble : PATIENCE_MS.atFirst);
  }

  // After those under way, so that saves to a daemon that hangs do not take up the connections that pages need.
  #sendSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(async () => {
      this.#store();
      await Promise.all(this.#sending.values());
      this.#isDue = false;
      this.#send();
    }, this.#pause);
  }

  #send() {
    this.#store();
    for (const [chapter, place] of this.#unsent) {
      if (!this.#sending.has(place)) this.#sending.set(place, this.#put(chapter, place));
    }
  }

  /** @param {string} chapter @param {DatedPlace} place */
  async #put(chapter, place) {
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS.atFirst);
      await request(`/api/progress/${chapter}`, { method: "PUT", json: place, keepalive: true, signal });
      this.#settle(chapter, place);
      this.#complained = false;
      this.#pause = SAVE_AFTER_MS;
    } catch (thrown) {
      if (thrown instanceof Refusal && FINAL_STATUSES.includes(thrown.status)) {
        this.#settle(chapter, place);
        this.#complain(`Your page was not saved: ${thrown.message}`);
      } else {
        this.#complain(`Your page is not saved yet, and will be sent again: ${messageOf(thrown)}`);
        this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE_MS);
        this.#sendSoon();
      }
    }
    this.#sending.delete(place);
  }

  /** @param {string} chapter @param {DatedPlace} place */
  #settle(chapter, place) {
    if (this.#unsent.get(chapter) === place) this.#unsent.delete(chapter);
    const left = this.#stored().filter(([other, { savedAt }]) => other !== chapter || savedAt > place.savedAt);
    remember(this.#key(), left.length > 0 ? left : undefined);
  }

  /** Beside other tabs' saves. Of two for one chapter, the later stays. */
  #store() {
    if (this.#unsent.size === 0) return;
    const oldestFirst = [...this.#stored(), ...this.#unsent].sort(([, a], [, b]) => a.savedAt - b.savedAt);
    remember(this.#key(), [...new Map(oldestFirst)]);
  }

  /** @returns {[string, DatedPlace][]} */
  #stored() {
    return recall(this.#key()) ?? [];
  }

  #key() {
    return `pagewarm.unsent ${urlOf("/")} ${this.#session.account}`;
  }

  /** @param {string} problem */
  #complain(problem) {
    if (!this.#complained) toast(problem);
    this.#complained = true;
  }
}
