// Requests to the daemon. Routes are resolved against this file's address, so that a path prefix needs no setting.
import { noteOwner, reloadOnHandover } from "./handover.js";

// Any page that makes requests shows what only one user may see.
reloadOnHandover();

const root = new URL("..", import.meta.url);

/** @param {string} route Such as "/files/A/1.jpg". */
export const urlOf = (route) => new URL(`.${route}`, root).href;

/** The daemon's own answer to a request that failed. */
export class Refusal extends Error {
  /** @param {{error: string, nextUrl?: string | null}} body @param {number} status */
  constructor({ error, nextUrl }, status) {
    super(error);
    this.status = status;
    /** The chapter after one that cannot be read. */
    this.nextUrl = nextUrl;
  }
}

let account = "";

/** Empty until `actAs` has named it. */
export const ownAccount = () => account;

/** From now on, requests are refused once someone else has signed in. @param {string} own From `/api/session`. */
export function actAs(own) {
  account = own;
}

/** @param {Response} reply */
async function errorIn(reply) {
  // A reverse proxy's own error pages are not JSON.
  const body = await reply.json().catch(() => undefined);
  if (typeof body?.error === "string") return new Refusal(body, reply.status);
  return new Error(`the server answered ${reply.status} ${reply.statusText}`);
}

function goToSignIn() {
  const next = location.pathname.endsWith("/perf") ? "?next=perf" : "";
  noteOwner();
  location.replace(urlOf(`/signin${next}${location.hash}`));
}

/**
 * Rejects with the cause unless the status is a success. Someone whose session has ended is sent to the form, and a
 * tab that is no longer its user's starts afresh.
 * @param {string} route
 * @param {RequestInit & {json?: unknown}} options
 */
export async function request(route, { json, ...options } = {}) {
  const headers = new Headers(options.headers);
  headers.set("X-Requested-With", "fetch"); // Keeps the browser's own password box away.
  if (account) headers.set("X-Account", account);
  if (json !== undefined) {
    headers.set("Content-Type", "application/json");
    options.body = JSON.stringify(json);
  }
  const reply = await fetch(urlOf(route), { ...options, headers }).catch((thrown) => {
    throw thrown instanceof TypeError ? new Error("cannot reach the server; check the connection") : thrown;
  });
  if (reply.status === 401) goToSignIn();
  if (reply.status === 409 && account) location.replace(root);
  if (!reply.ok) throw await errorIn(reply);
  return reply;
}

/** @param {string} route @param {RequestInit} options */
export const getJson = async (route, options = {}) => (await request(route, options)).json();
