import { getJson, request } from "../api.js";
import { messageOf } from "../dom.js";
import { toast } from "./notices.js";

/** @typedef {{chapterUrl: string, url: string | null, number: number, pages: number, savedAt: number}} SavedPage */
/** @typedef {{recent: SavedPage[], chapters: SavedPage[]}} SavedPages */

const SAVE_AFTER_MS = 400;
/** Long enough for a disk to wake. Once there has been trouble, it must not keep anyone from reading again. */
const PATIENCE_MS = { atFirst: 15_000, afterTrouble: 1000 };

/** The user's saved pages. Nothing here rejects: a problem is shown once, and the answer is then undefined. */
export class Progress {
  /** @type {{chapter: string, url: string} | undefined} */
  #unsent;
  /** @type {Promise<unknown>} */
  #sent = Promise.resolve();
  #timer = 0;
  #complained = false;

  constructor() {
    addEventListener("pagehide", () => this.#send());
    document.addEventListener("visibilitychange", () => document.hidden && this.#send());
  }

  /** @param {string} chapter @returns {Promise<SavedPage | undefined>} */
  inChapter(chapter) {
    return this.#ask(`/api/progress/${chapter}`);
  }

  /** @param {string} folder @returns {Promise<SavedPages | undefined>} */
  inFolder(folder) {
    return this.#ask(`/api/saved/${folder}`);
  }

  /** @param {string} chapter @param {string} url The page's. */
  save(chapter, url) {
    if (this.#unsent?.chapter !== chapter) this.#send();
    this.#unsent = { chapter, url };
    clearTimeout(this.#timer);
    // One at a time, so that they cannot overtake each other.
    this.#timer = setTimeout(() => this.#sent.then(() => this.#send()), SAVE_AFTER_MS);
  }

  #send() {
    if (!this.#unsent) return;
    const { chapter, url } = this.#unsent;
    this.#unsent = undefined;
    this.#sent = request(`/api/progress/${chapter}`, { method: "PUT", json: { url }, keepalive: true }).then(
      () => (this.#complained = false),
      (thrown) => this.#complain(`Your page was not saved: ${messageOf(thrown)}`),
    );
  }

  /** @param {string} route */
  async #ask(route) {
    this.#send();
    const signal = AbortSignal.timeout(this.#complained ? PATIENCE_MS.afterTrouble : PATIENCE_MS.atFirst);
    await Promise.race([this.#sent, new Promise((resume) => (signal.onabort = resume))]);
    return getJson(route, { signal, cache: "no-store" }).catch((thrown) =>
      this.#complain(signal.aborted ? "Saved pages did not arrive in time." : messageOf(thrown)),
    );
  }

  /** @param {string} problem */
  #complain(problem) {
    if (!this.#complained) toast(problem);
    this.#complained = true;
  }
}
