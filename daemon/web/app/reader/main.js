// Follows the address: a folder is browsed, and a chapter is read.
import { Refusal } from "../api.js";
import { byId, counted, messageOf } from "../dom.js";
import { claimAddress, nameOf, parentOf, pathOf, titleOf } from "./address.js";
import { showFolder } from "./browse.js";
import { Layouts } from "./layout.js";
import { Listings } from "./listings.js";
import { failure, linkOnTo, linkUpTo, setWaiting, toast } from "./notices.js";
import { Loader } from "./pages.js";
import { Progress, isFinished } from "./progress.js";
import { Reading } from "./reading.js";
import { digestOf } from "./remembered.js";
import { Session } from "./session.js";

const session = new Session();
const services = {
  layouts: new Layouts(session),
  listings: new Listings(),
  loader: new Loader(),
  progress: new Progress(session),
  tryAgain,
};
const library = byId("library", HTMLElement);
const folder = byId("folder", HTMLElement);
const reading = byId("reading", HTMLElement);
const signOut = byId("sign-out", HTMLButtonElement);

let leaving = new AbortController();
let shownPath = "";
/** @type {Reading | undefined} */
let lastRead;

function showLibrary() {
  services.loader.clear();
  byId("stage", HTMLElement).replaceChildren();
  reading.hidden = true;
  reading.classList.remove("bare", "begun");
  library.hidden = false;
  setWaiting(false);
}

async function openSession() {
  await session.open();
  services.progress.adoptUnsent();
  services.layouts.adoptShared();
  byId("user", HTMLElement).textContent = session.user;
  signOut.hidden = !session.canSignOut;
}

/**
 * The same picture, whatever its number is now, or else the same number.
 * @param {import("./reading.js").Mark} mark
 * @param {import("./reading.js").Chapter} chapter
 */
function returnTo({ index, offset, lookingBack, url, pages: count, version }, chapter) {
  const found = chapter.pages.findIndex((page) => page.url === url);
  const now = chapter.pages.length;
  const how = now === count ? "its pages have other names" : `it had ${counted(count, "page")}, and now has ${now}`;
  const change = version === chapter.version ? "" : `This chapter has changed: ${how}.`;
  return { index: found >= 0 ? found : index, offset, lookingBack, change };
}

/**
 * @param {import("./reading.js").Chapter} chapter
 * @param {number | undefined} page From the address.
 * @returns {Promise<import("./reading.js").Start>}
 */
async function startOf(chapter, page) {
  const { path, pages } = chapter;
  const saved = services.progress.inChapter(path, { resuming: page === undefined });
  // Which pages lie open together depends on the wide ones before them, and the saved page tells of those.
  const isBook = services.layouts.of(chapter).mode === "book";
  const place = page === undefined || (page > 1 && isBook) ? await saved : undefined;
  const start = { index: 0, offset: 0, lookingBack: false, turnedOn: false, saved, place };
  if (page === Infinity) Object.assign(start, { index: page, offset: 1, lookingBack: true });
  else if (page && history.state?.version) Object.assign(start, returnTo(history.state, chapter));
  else if (page) Object.assign(start, { index: page - 1, turnedOn: lastRead?.turnedOnTo === path });
  else if (place?.url) {
    Object.assign(start, { index: place.number - 1, offset: place.offset ?? 0, lookingBack: isFinished(place) });
  }
  return { ...start, index: Math.min(start.index, pages.length - 1) };
}

/** @param {import("./address.js").Address} address @param {AbortSignal} signal */
async function show({ path, page }, signal) {
  const { entries, nextUrl, seriesUrl } = await services.listings.get(path, signal);
  const pages = entries.filter(({ type }) => type === "page");
  if (pages.length === 0) {
    const saved = await services.progress.inFolder(path);
    signal.throwIfAborted();
    showLibrary();
    lastRead = undefined;
    showFolder(folder, { path, entries, saved, cameFrom: shownPath }, signal);
  } else {
    const subfolders = entries.filter(({ type }) => type === "chapter" || type === "folder");
    const version = digestOf(pages.map(({ name }) => name).join("/"));
    const chapter = { path, series: pathOf(seriesUrl), nextUrl, pages, version, subfolders };
    const start = await startOf(chapter, page);
    signal.throwIfAborted();
    if (!reading.hidden && path !== shownPath) toast(titleOf(nameOf(path)));
    library.hidden = true;
    folder.replaceChildren();
    reading.hidden = false;
    lastRead = new Reading(chapter, start, services, signal);
  }
  shownPath = path;
}

async function followAddress() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  let address = { path: "" };
  setWaiting(true);
  try {
    if (!session.account) await openSession();
    signal.throwIfAborted();
    address = claimAddress();
    const names = [titleOf(nameOf(address.path)), nameOf(parentOf(address.path)), "pagewarm"];
    document.title = names.filter(Boolean).join(" · ");
    await show(address, signal);
  } catch (thrown) {
    if (signal.aborted) return;
    showLibrary();
    const up = address.path ? linkUpTo(parentOf(address.path)) : undefined;
    const on = thrown instanceof Refusal && thrown.nextUrl ? linkOnTo(thrown.nextUrl) : undefined;
    const title = titleOf(nameOf(address.path));
    folder.replaceChildren(failure(`Cannot open ${title}`, messageOf(thrown), tryAgain, on, up));
  }
}

/** From the listing on, since a chapter that was mended may have other pages. */
function tryAgain() {
  services.loader.clear();
  followAddress();
}

signOut.onclick = async () => {
  await services.progress.flush();
  await session.signOut().catch((thrown) => toast(`You are still signed in: ${messageOf(thrown)}`));
};
addEventListener("keydown", ({ key, repeat, ctrlKey, altKey, metaKey, target }) => {
  const isTyping = target instanceof HTMLInputElement && target.type === "search";
  if (key.toLowerCase() === "r" && !(repeat || ctrlKey || altKey || metaKey || isTyping)) tryAgain();
});
history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
followAddress();
