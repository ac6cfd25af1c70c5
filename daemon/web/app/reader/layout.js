import { digestOf, recall, remember } from "./remembered.js";

/**
 * @typedef {object} Layout
 * @property {"page" | "book" | "flow"} mode
 * @property {boolean} rightToLeft
 * @property {boolean} shifted The pairs with which each chapter begins.
 * @property {string[]} shiftedAfter The wide pages after which the pairs are shifted.
 */
/** @typedef {import("./reading.js").Chapter} Chapter */

/** Earlier versions kept one list for all users under this key, with the series' names. */
const KEY = "pagewarm.layouts";
const KEPT_SERIES = 1000;

/** @param {string} key @returns {({folder: string} & Partial<Layout>)[]} */
function listAt(key) {
  const all = recall(key);
  return Array.isArray(all) ? all.filter(Boolean) : [];
}

/**
 * How pages are laid out. This browser remembers it for each user and series; a new series takes the latest choice.
 * The list holds that choice first, then the others as last opened.
 */
export class Layouts {
  #session;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Takes over an earlier version's list. Call it once the session is open. */
  adoptShared() {
    const shared = listAt(KEY).map((layout) => ({ ...layout, folder: digestOf(String(layout.folder)) }));
    if (shared.length > 0) remember(this.#key(), [...listAt(this.#key()), ...shared]);
    remember(KEY, undefined);
  }

  /** @param {Chapter} chapter @returns {Layout} */
  of({ series }) {
    const [all, digest] = [listAt(this.#key()), digestOf(series)];
    const own = all.find(({ folder }) => folder === digest);
    const { mode, rightToLeft } = own ?? all[0] ?? {};
    return {
      mode: mode === "book" || mode === "flow" ? mode : "page",
      rightToLeft: rightToLeft === true,
      shifted: own?.shifted === true,
      shiftedAfter: own?.shiftedAfter ?? [],
    };
  }

  /**
   * @param {Chapter} chapter
   * @param {Layout} layout
   * @param {{chosen: boolean}} how One that was taken over is kept too, or a choice elsewhere would change it.
   */
  keep({ series }, layout, { chosen }) {
    const [all, digest] = [listAt(this.#key()), digestOf(series)];
    const others = all.filter(({ folder }) => folder !== digest);
    others.splice(chosen || all[0]?.folder === digest ? 0 : 1, 0, { folder: digest, ...layout });
    remember(this.#key(), others.slice(0, KEPT_SERIES));
  }

  /** Not by the account, which changes with the password. */
  #key() {
    return `${KEY} ${digestOf(this.#session.user ?? "")}`;
  }
}
