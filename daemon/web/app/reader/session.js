// Whose tab this is. A browser's tabs share one cookie, so that can become someone else's while this one is open.
import { actAs, request, urlOf } from "../api.js";
import { announceHandover } from "../handover.js";

export class Session {
  /** @type {string | null} */
  user = null;
  canSignOut = false;
  /** Stands for the user. Empty until `open` has succeeded. */
  account = "";
  #clockOffset = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => document.hidden || this.#ask().catch(() => {}));
  }

  async open() {
    if (!this.account) await this.#ask();
  }

  /** By the daemon's clock, which is the one that all of a user's devices share. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  async signOut() {
    await request("/signout", { method: "POST" });
    announceHandover();
    location.replace(urlOf("/signin"));
  }

  async #ask() {
    const reply = await request("/api/session");
    this.#clockOffset = Number(reply.headers.get("X-Clock")) - Date.now();
    ({ user: this.user, signOut: this.canSignOut } = await reply.json());
    this.account = reply.headers.get("X-Account") ?? "";
    actAs(this.account);
  }
}
