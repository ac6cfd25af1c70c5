// Follows the address: a folder is browsed, and a chapter is read.
import { getJson, request, urlOf } from "../api.js";
import { byId, messageOf } from "../dom.js";
import { nameOf, parentOf, parseAddress, titleOf } from "./address.js";
import { showFolder } from "./browse.js";
import { Listings } from "./listings.js";
import { failure, linkUpTo, setWaiting, toast } from "./notices.js";
import { Loader } from "./pages.js";
import { Progress } from "./progress.js";
import { Reading } from "./reading.js";

const services = { listings: new Listings(), loader: new Loader(), progress: new Progress() };
const library = byId("library", HTMLElement);
const folder = byId("folder", HTMLElement);
const reading = byId("reading", HTMLElement);

let leaving = new AbortController();
let shownPath = "";

function showLibrary() {
  services.loader.want([]);
  byId("stage", HTMLElement).replaceChildren();
  reading.hidden = true;
  reading.classList.remove("bare", "begun");
  library.hidden = false;
  setWaiting(false);
}

/** @param {import("./reading.js").Chapter} chapter @param {number | undefined} page */
async function startOf({ path, pages }, page) {
  if (page !== undefined) return { index: Math.min(page, pages.length) - 1, save: true };
  const saved = await services.progress.inChapter(path);
  // A page that has since been renamed is most likely still at its number.
  const byName = pages.findIndex(({ url }) => url === saved?.url);
  const index = byName >= 0 ? byName : Math.min(saved?.number ?? 1, pages.length) - 1;
  // If the saved page is not known, merely opening the chapter must not replace it.
  return { index, save: saved !== undefined };
}

/** @param {import("./address.js").Address} address @param {AbortSignal} signal */
async function show({ path, page }, signal) {
  const { entries, nextUrl } = await services.listings.get(path, signal);
  const chapter = { path, nextUrl, pages: entries.filter(({ type }) => type === "page") };
  if (chapter.pages.length === 0) {
    const saved = await services.progress.inFolder(path);
    signal.throwIfAborted();
    showLibrary();
    showFolder(folder, { path, entries, saved, cameFrom: shownPath }, signal);
  } else {
    const start = await startOf(chapter, page);
    signal.throwIfAborted();
    if (!reading.hidden && path !== shownPath) toast(titleOf(nameOf(path)));
    library.hidden = true;
    folder.replaceChildren();
    reading.hidden = false;
    new Reading(chapter, start, services, signal);
  }
  shownPath = path;
}

async function followAddress() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const address = parseAddress(location.hash);
  const title = titleOf(nameOf(address.path));
  document.title = [title, nameOf(parentOf(address.path)), "pagewarm"].filter(Boolean).join(" · ");
  setWaiting(true);
  try {
    await show(address, signal);
  } catch (thrown) {
    if (signal.aborted) return;
    showLibrary();
    const up = address.path ? linkUpTo(parentOf(address.path)) : undefined;
    folder.replaceChildren(failure(`Cannot open ${title}`, messageOf(thrown), followAddress, up));
  }
}

async function offerSignOut() {
  const { user, signOut } = await getJson("/api/session");
  const button = byId("sign-out", HTMLButtonElement);
  button.hidden = !signOut;
  button.title = `Signed in as ${user}`;
  button.onclick = () =>
    request("/signout", { method: "POST" }).then(
      () => location.replace(urlOf("/signin")),
      (thrown) => toast(messageOf(thrown)),
    );
}

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
followAddress();
offerSignOut().catch(() => {});
