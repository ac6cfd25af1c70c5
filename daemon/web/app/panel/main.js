// The panel at /perf.
import { getJson, request } from "../api.js";
import { byId, counted, element, humanBytes, messageOf, press } from "../dom.js";
import { processPlots, readingPlots } from "./plot.js";
import { copyFrom, reportOf } from "./report.js";
import { deckTable, hotspotTable, readerTable, wakeUpTable } from "./tables.js";
import { drawTotals, drawVerdict } from "./verdict.js";

/** @typedef {import("./shapes.js").Snapshot} Snapshot */

const REFRESH_MS = 1000;
/** A verdict takes the daemon some work. */
const VERDICT_MS = 4000;
const PATIENCE_MS = 4000;
const KEPT_SAMPLES = 600;

const traceSwitch = byId("trace", HTMLButtonElement);
const modes = byId("modes", HTMLElement);

/** @type {Snapshot | undefined} */
let snapshot;
let verdictDue = 0;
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
  const earlier = last && last.status.uptimeS <= status.uptimeS ? last : undefined;
  /** @type {{samples: import("./shapes.js").Sample[], cursor: number}} */
  const fresh = await ask(`/api/profiler/samples?record=1&cursor=${earlier?.cursor ?? 0}`);
  const wanted = fresh.samples.filter(({ kind }) => kind === "process" || kind === "marker");
  const why = earlier && performance.now() < verdictDue ? earlier.why : await ask("/api/why");
  if (why !== earlier?.why) verdictDue = performance.now() + VERDICT_MS;
  return {
    status,
    why,
    samples: [...(earlier?.samples ?? []), ...wanted].slice(-KEPT_SAMPLES),
    cursor: fresh.cursor,
    profiler: await ask("/api/profiler/state"),
    hotspots: (await ask("/api/profiler/hotspots")).hotspots,
    capabilities: earlier?.capabilities ?? (await ask("/api/profiler/capabilities")),
  };
}

/** @param {string} id @param {Node[]} children */
const fill = (id, children) => byId(id, HTMLElement).replaceChildren(...children);

/** @param {Snapshot} latest */
function draw({ status, why, samples, profiler, hotspots, capabilities }) {
  const { on, warmedBytes, wastedBytes } = status.readAhead;
  const warming = on ? `${humanBytes(warmedBytes)} warmed, ${humanBytes(wastedBytes)} wasted` : "read-ahead is off";
  const summary = [`Version ${status.version}`, counted(status.connections, "connection"), warming];
  byId("summary", HTMLElement).textContent = summary.join(" · ");
  byId("figures", HTMLElement).hidden = false;
  drawVerdict(why, status);
  drawTotals(status.totals);
  fill("reading-plots", readingPlots(why));
  fill("readers", readerTable(status.readers));
  fill("deck", deckTable(status.deck, status.readAhead.deckBudgetBytes > 0));
  fill("wake-ups", wakeUpTable(why));
  byId("waking", HTMLElement).hidden = why.wakeUps.length === 0;

  traceSwitch.setAttribute("aria-checked", String(status.trace.on));
  press(modes, profiler.mode);
  fill("process-plots", processPlots(samples, profiler.options.intervalMs));
  fill("hotspots", hotspotTable(hotspots));
  const lacks = capabilities.unavailable.map(({ name, reason }) => element("li", {}, `${name}: ${reason}`));
  fill("lacks", lacks);
  byId("lacking", HTMLElement).hidden = lacks.length === 0;
}

/** @param {string} cause Empty while the daemon answers. */
function showAbsence(cause) {
  const notice = byId("away", HTMLElement);
  const text = cause && `pagewarmd does not answer: ${cause}.${snapshot ? " What is shown here is from before." : ""}`;
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
  byId("figures", HTMLElement).classList.toggle("stale", Boolean(text));
}

/** One at a time, so that an older answer never replaces a newer one. @param {() => void} first */
function refresh(first = () => {}) {
  return (refreshing = refreshing.then(async () => {
    first();
    try {
      snapshot = await gather(snapshot);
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
    byId("refusal", HTMLElement).textContent = await action().then(() => "", messageOf);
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

for (;;) {
  if (!document.hidden || !snapshot) await refresh();
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
