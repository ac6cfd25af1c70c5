// The sign-in form. It may import only what is served before sign-in.
import { announceHandover, ownerOfAddress } from "./handover.js";

const form = document.forms[0];
const [user, password] = form.querySelectorAll("input");
const [button] = form.querySelectorAll("button");
const [problem] = form.querySelectorAll(".problem");
const headers = { "X-Requested-With": "fetch" };

/** Takes the address out of sight, since it names what someone was reading. @param {string | null} owner */
function setAddressAside(owner) {
  if (location.hash) history.replaceState({ address: location.hash, owner }, "", location.pathname + location.search);
}

/** The address that was set aside, if it is for whoever has just signed in. @returns {Promise<string>} */
async function ownAddress() {
  const { address = "", owner = null } = history.state ?? {};
  if (owner === null) return address;
  const session = await fetch("api/session", { headers }).catch(() => undefined);
  return session?.headers.get("X-Account") === owner ? address : "";
}

/** Resolves to the reason for a refusal, or to nothing. @returns {Promise<string | undefined>} */
async function signIn() {
  const body = new URLSearchParams({ user: user.value.trim(), password: password.value });
  const reply = await fetch("signin", { method: "POST", body, headers });
  return reply.ok ? undefined : (await reply.json()).error;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  const refusal = await signIn().catch(() => "cannot reach the server; check the connection");
  if (refusal === undefined) {
    announceHandover();
    const page = new URLSearchParams(location.search).get("next") === "perf" ? "perf" : "./";
    location.replace(page + (await ownAddress()));
  } else {
    problem.textContent = refusal;
    password.select();
  }
  button.disabled = false;
});

setAddressAside(ownerOfAddress());
addEventListener("hashchange", () => setAddressAside(null));
// Sent before this script has come, the form would sign in and then go nowhere.
button.disabled = false;
