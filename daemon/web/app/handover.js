// Keeps what one user leaves in a browser from the next. Each entry of the history names its user's account in its
// state, and only that account is taken to it. This file is served before sign-in too, so it imports nothing.

const root = new URL("..", import.meta.url).href;
const OWNER_KEY = `pagewarm.owner ${root}`;
const handovers = new BroadcastChannel(`pagewarm.handovers ${root}`);

/** The redirect to the form drops an entry's state, so the tab keeps its account too. */
export function noteOwner() {
  try {
    sessionStorage.setItem(OWNER_KEY, history.state?.account ?? "");
  } catch {
    // The address then counts as nobody's.
  }
}

/**
 * The account that may follow the address with which the form was reached. Null if anyone may, since it was typed or
 * bookmarked, and empty if nobody may.
 */
export function ownerOfAddress() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (arrival?.type === "navigate" && !document.referrer.startsWith(root)) return null;
  // Back may lead to an entry of any earlier user.
  if (arrival?.type === "back_forward") return "";
  try {
    return sessionStorage.getItem(OWNER_KEY) ?? "";
  } catch {
    return "";
  }
}

/** Tells this browser's other tabs that someone has signed in or out. */
export const announceHandover = () => handovers.postMessage(null);

/** Loads the page again whenever the browser may have changed hands. */
export function reloadOnHandover() {
  const hide = () => (document.body.style.opacity = "0");
  const reload = () => {
    hide();
    noteOwner();
    location.reload();
  };
  handovers.onmessage = reload;
  // Back can bring a page out of memory without a request, whoever is at the browser by then.
  addEventListener("pagehide", hide);
  addEventListener("pageshow", ({ persisted }) => persisted && reload());
}
