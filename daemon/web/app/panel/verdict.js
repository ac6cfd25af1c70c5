// The verdict, whatever is wrong, and what read-ahead has saved.
import { byId, counted, element } from "../dom.js";
import { fill } from "./fill.js";
import { duration } from "./tables.js";

/** @typedef {import("./shapes.js").Status} Status */
/** @typedef {import("./shapes.js").Why} Why */

/** How far back the verdict looks. */
const HOUR_S = 3600;

/** @param {number} t */
const clock = (t) => new Date(t).toLocaleTimeString([], { timeStyle: "medium" });

/** @param {string} from @param {string} to */
const when = (from, to) => (from === to ? `at ${to}` : `from ${from} to ${to}`);

/** A list's items. A command stands between backticks. @param {string[]} lines */
export function items(lines) {
  const withCommands = (/** @type {string} */ line) =>
    line.split(/`(pagewarm[^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return lines.map((line) => element("li", {}, ...withCommands(line)));
}

/** @param {Status} status */
export function storageProblemsIn({ storage, roots }) {
  return [
    ...storage.map(({ point, health }) => health !== "ok" && `${point} does not answer.`),
    ...storage.map(({ advice }) => advice),
    ...roots.map(({ problem }) => problem),
  ].flatMap((problem) => problem || []);
}

/** @param {Status} status */
function otherProblemsIn({ watch, trace }) {
  return [
    watch.problem,
    trace.dropped > 0 && `The trace has dropped ${counted(trace.dropped, "line")}. The daemon's log says why.`,
  ].flatMap((problem) => problem || []);
}

/** @param {Status} status */
export const problemsIn = (status) => [...storageProblemsIn(status), ...otherProblemsIn(status)];

/** @param {Why} why @param {Status} status */
export function drawVerdict(why, status) {
  const failures = why.failed > 0 && !why.over ? [`${counted(why.failed, "request")} failed.`] : [];
  const problems = [...failures, ...problemsIn(status)];
  byId("verdict", HTMLElement).className = `card ${why.mood === "well" && problems.length > 0 ? "mixed" : why.mood}`;
  const sure = why.cause !== "insufficient-data" && element("small", {}, `${why.confidence} confidence`);
  const period = status.uptimeS < HOUR_S ? `Since pagewarmd started at ${clock(status.started)}` : "The last hour";
  const ending = why.over && ` That is over: it happened ${when(clock(why.over.from), clock(why.over.to))}.`;
  fill(
    "finding",
    element("h2", {}, period),
    element("h3", {}, why.headline, " ", sure),
    element("p", {}, why.summary, ending),
    element("ul", {}, ...items(why.advice.filter((line) => !problems.includes(line)))),
  );
  fill("evidence", ...items(why.evidence));
  byId("how", HTMLElement).hidden = why.evidence.length === 0;
  // The storage's are further up, among the reasons for which a start may wait.
  fill("problems", ...items([...failures, ...otherProblemsIn(status)]));
}

/** For as long as the verdict would have looked back past it. @param {import("./shapes.js").Snapshot} snapshot */
export function drawRestart({ status, whyBeforeRestart: why }) {
  if (!why || status.uptimeS >= HOUR_S) return fill("restart");
  const before = why.cause !== "insufficient-data" && ` Its verdict before that was “${why.headline}”: ${why.summary}`;
  fill("restart", `pagewarmd was restarted at ${clock(status.started)}, and began its verdict afresh.`, before);
}

/** A saving that was not measured is left out. @param {Status["totals"]} totals */
export function drawTotals({ since, hits, misses, savedMs, wakeUpsHidden }) {
  const pages = hits + misses;
  const tile = (/** @type {string} */ figure, /** @type {string} */ meaning) =>
    element("p", { className: "card" }, element("strong", {}, figure), " ", element("small", {}, meaning));
  fill("since", `Since ${new Date(since).toLocaleDateString("en", { dateStyle: "medium" })}`);
  fill(
    "totals",
    tile(pages > 0 ? `${Math.round((100 * hits) / pages)}%` : "–", `of ${counted(pages, "page")} ready in time`),
    savedMs ? tile(duration(savedMs), "of waiting spared by hidden wake-ups") : null,
    tile(wakeUpsHidden.toLocaleString("en"), `${wakeUpsHidden === 1 ? "wake-up" : "wake-ups"} of the disks hidden`),
  );
}
