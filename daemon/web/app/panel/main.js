// The panel at /perf.
import { Refusal, getJson, request } from "../api.js";
import { byId, counted, element, humanBytes, messageOf, press } from "../dom.js";
import { deckTable } from "./deck.js";
import { fill } from "./fill.js";
import { processPlots, readingPlots } from "./plot.js";
import { copyFrom, reportOf } from "./report.js";
import { hotspotTable, readerTable, wakeUpTable } from "./tables.js";
import { drawTonight } from "./tonight.js";
import { drawRestart, drawTotals, drawVerdict, problemsIn } from "./verdict.js";

/** @typedef {import("./shapes.js").Snapshot} Snapshot */

const REFRESH_MS = 1000;
/** A verdict takes the daemon some work. */
const VERDICT_MS = 4000;
const PATIENCE_MS = 4000;
const KEPT_SAMPLES = 600;

const traceSwitch = byId("trace", HTMLButtonElement);
const deckFilter = byId("deck-filter", HTMLInputElement);
const modes = byId("modes", HTMLElement);

/** @type {Snapshot | undefined} */
let snapshot;
let verdictDue = 0;
/** Why the last click did nothing. @type {unknown} */
let failure;
let refreshing = Promise.resolve();

/** @param {string} route */
const ask = (route) => getJson(route, { signal: AbortSignal.timeout(PATIENCE_MS) });

/**
 * A browser has six connections to a host for all its tabs. So this keeps none open, and asks for one thing at a time.
 * @param {Snapshot | undefined} last
 * @returns {Promise<Snapshot>}
 */
async function gather(last) {
  const status = await ask("/api/status");
  const earlier = last?.status.started === status.started ? last : undefined;
  const profiler = await ask("/api/profiler/state");
  const isOff = profiler.mode === "off" && !profiler.session;
  /** @type {{samples: import("./shapes.js").Sample[], cursor: number}} */
  const fresh = await ask(`/api/profiler/samples?record=${isOff ? 0 : 1}&cursor=${earlier?.cursor ?? 0}`);
  const wanted = fresh.samples.filter(({ kind }) => kind === "process" || kind === "marker");
  // The verdict must not lag behind a problem that the status already shows, or no longer does.
  const hasSameProblems = earlier && problemsIn(earlier.status).join() === problemsIn(status).join();
  const isCurrent = hasSameProblems && performance.now() < verdictDue;
  const why = isCurrent ? earlier.why : await ask("/api/why");
  if (!isCurrent) verdictDue = performance.now() + VERDICT_MS;
  return {
    status,
    why,
    whyBeforeRestart: earlier ? earlier.whyBeforeRestart : lastVerdictIn(last),
    samples: [...(earlier?.samples ?? []), ...wanted].slice(-KEPT_SAMPLES),
    cursor: fresh.cursor,
    profiler,
    isOff,
    hotspots: isOff ? [] : (await ask("/api/profiler/hotspots")).hotspots,
    capabilities: earlier?.capabilities ?? (await ask("/api/profiler/capabilities")),
  };
}

/** A daemon that is restarted twice in a row has had no time for one of its own. @param {Snapshot | undefined} last */
const lastVerdictIn = (last) => (last?.why.cause === "insufficient-data" && last.whyBeforeRestart) || last?.why;

/** @param {Snapshot} latest */
function draw(latest) {
  const { status, why, samples, profiler, isOff, hotspots, capabilities } = latest;
  const { on, warmedBytes, wastedBytes } = status.readAhead;
  const warming = on ? `${humanBytes(warmedBytes)} warmed, ${humanBytes(wastedBytes)} wasted` : "read-ahead is off";
  fill("summary", [`Version ${status.version}`, counted(status.connections, "connection"), warming].join(" · "));
  byId("figures", HTMLElement).hidden = false;
  drawRestart(latest);
  drawTonight(status);
  drawVerdict(why, status);
  drawTotals(status.totals);
  fill("reading-plots", ...readingPlots(why));
  fill("readers", ...readerTable(status));
  fill("deck", ...deckTable(status, deckFilter.value));
  fill("wake-ups", ...wakeUpTable(why));
  byId("waking", HTMLElement).hidden = why.wakeUps.length === 0;

  traceSwitch.setAttribute("aria-checked", String(status.trace.on));
  press(modes, profiler.mode);
  fill("process-plots", ...(isOff ? [] : processPlots(samples, profiler.options.intervalMs)));
  fill("hotspots", ...hotspotTable(hotspots, isOff));
  fill("lacks", ...capabilities.unavailable.map(({ name, reason }) => element("li", {}, `${name}: ${reason}`)));
  byId("lacking", HTMLElement).hidden = capabilities.unavailable.length === 0;
}

/** @param {string} cause Empty while the daemon answers. */
function showAbsence(cause) {
  const text = cause && `pagewarmd does not answer: ${cause}.${snapshot ? " What is shown here is from before." : ""}`;
  fill("away", text);
  byId("figures", HTMLElement).classList.toggle("stale", Boolean(text));
}

/** @param {unknown} thrown */
function showFailure(thrown) {
  failure = thrown;
  fill("refusal", thrown !== undefined && messageOf(thrown));
}

/** One at a time, so that an older answer never replaces a newer one. @param {() => void} first */
function refresh(first = () => {}) {
  return (refreshing = refreshing.then(async () => {
    first();
    try {
      const started = snapshot?.status.started;
      snapshot = await gather(snapshot);
      // Only the daemon's own refusal still holds once it answers, and only until it is restarted.
      if (!(failure instanceof Refusal) || started !== snapshot.status.started) showFailure(undefined);
    } catch (thrown) {
      // A browser names the end of a time limit in either of two ways.
      const isLate = thrown instanceof DOMException && ["TimeoutError", "AbortError"].includes(thrown.name);
      return showAbsence(isLate ? `nothing came within ${PATIENCE_MS / 1000} s` : messageOf(thrown));
    }
    showAbsence("");
    draw(snapshot);
  }));
}

/** @param {HTMLElement} button @param {() => Promise<unknown>} action */
function whenClicked(button, action) {
  button.addEventListener("click", async () => {
    showFailure(await action().then(() => undefined, (thrown) => thrown));
    await refresh();
  });
}

async function copyReport() {
  if (!snapshot) return;
  const box = byId("copy-text", HTMLTextAreaElement);
  box.value = reportOf(snapshot);
  byId("copied", HTMLElement).hidden = false;
  const copied = await copyFrom(box);
  byId("copy-outcome", HTMLElement).textContent = copied ? "Copied. It holds no names" : "Copy this text";
}

whenClicked(traceSwitch, () => request("/api/trace", { method: "PUT", json: { on: !snapshot?.status.trace.on } }));
for (const button of modes.querySelectorAll("button")) {
  whenClicked(button, () => request("/api/profiler/mode", { method: "PUT", json: { mode: button.value } }));
}
whenClicked(byId("reset", HTMLElement), async () => {
  await request("/api/profiler/reset", { method: "POST" });
  await refresh(() => (snapshot &&= { ...snapshot, samples: [] }));
});
whenClicked(byId("copy", HTMLElement), copyReport);
deckFilter.addEventListener("input", () => snapshot && draw(snapshot));

for (;;) {
  if (!document.hidden || !snapshot) await refresh();
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
