// What the panel opens with: the verdict, whatever is wrong, and what read-ahead has saved.
import { byId, counted, element } from "../dom.js";
import { duration } from "./tables.js";

/** @typedef {import("./shapes.js").Status} Status */
/** @typedef {import("./shapes.js").Why} Why */

/** @type {Record<string, string | undefined>} */
const HEADLINES = {
  storage: "The storage is slow",
  standby: "The disks are waking from standby",
  metadata: "Finding files is slow",
  scan: "A scan keeps the storage busy",
  network: "The network is slow",
  "browser-queue": "Pages queue in the browser",
  "event-loop": "The server itself is held up",
  upstream: "The service is slow",
  failing: "Pages are failing",
  none: "Nothing is slow",
  "insufficient-data": "No verdict yet",
};

/** Leaves an unchanged list alone, so that it can be selected. @param {string} id @param {string[]} lines */
function list(id, lines) {
  const shown = byId(id, HTMLElement);
  shown.hidden = lines.length === 0;
  const text = lines.join("\n");
  if (shown.dataset.text === text) return;
  shown.dataset.text = text;
  const withCommands = (/** @type {string} */ line) =>
    line.split(/`(pagewarm[^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
  shown.replaceChildren(...lines.map((line) => element("li", {}, ...withCommands(line))));
}

/** @param {Why} why @param {Status} status */
function problemsIn({ failed }, { storage, roots, watch, trace }) {
  return [
    failed > 0 && `${counted(failed, "request")} failed in the last hour.`,
    ...storage.map(({ point, health }) => health !== "ok" && `${point} does not answer.`),
    ...storage.map(({ advice }) => advice),
    ...roots.map(({ problem }) => problem),
    watch.problem,
    trace.dropped > 0 && `The trace has dropped ${counted(trace.dropped, "line")}. The daemon's log says why.`,
  ].flatMap((problem) => problem || []);
}

/** @param {Why} why @param {Status} status */
export function drawVerdict(why, status) {
  const problems = problemsIn(why, status);
  const isOpen = why.cause === "insufficient-data";
  const mood = why.cause === "none" ? (problems.length === 0 ? "well" : "") : isOpen ? "" : "unwell";
  byId("verdict", HTMLElement).className = `card ${mood}`;
  const sure = !isOpen && element("small", {}, `${why.confidence} confidence`);
  // Beside a service, nothing is known of the rest of a page's way.
  const headline = why.cause === "none" && why.basis !== "loads" ? "The storage is not slow" : HEADLINES[why.cause];
  byId("cause", HTMLElement).replaceChildren(element("span", {}, headline ?? why.cause, " ", sure));
  const finding = byId("finding", HTMLElement);
  if (finding.textContent !== why.summary) finding.textContent = why.summary;
  list("advice", why.advice.filter((line) => !problems.includes(line)));
  list("evidence", why.evidence);
  byId("how", HTMLElement).hidden = why.evidence.length === 0;
  list("problems", problems);
}

/** @param {Status["totals"]} totals */
export function drawTotals({ since, hits, misses, savedMs, wakeUpsHidden }) {
  const pages = hits + misses;
  const tile = (/** @type {string} */ figure, /** @type {string} */ meaning) =>
    element("p", { className: "card" }, element("strong", {}, figure), " ", element("small", {}, meaning));
  byId("since", HTMLElement).textContent = `Since ${new Date(since).toLocaleDateString("en", { dateStyle: "medium" })}`;
  byId("totals", HTMLElement).replaceChildren(
    tile(pages > 0 ? `${Math.round((100 * hits) / pages)}%` : "–", `of ${counted(pages, "page")} ready in time`),
    tile(duration(savedMs), "of waiting spared, by estimate"),
    tile(wakeUpsHidden.toLocaleString("en"), `${wakeUpsHidden === 1 ? "wake-up" : "wake-ups"} of the disks hidden`),
  );
}
