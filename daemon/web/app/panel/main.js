// The panel at /perf.
import { getJson, request } from "../api.js";
import { byId, counted, element, humanBytes, messageOf, press } from "../dom.js";
import { plot } from "./plot.js";
import { copyFrom, reportOf } from "./report.js";
import { Samples } from "./samples.js";
import { hotspotTable, readerTable } from "./tables.js";

const REFRESH_MS = 1000;
/** One interval holds too few pages for a rate, so the hit rate is taken over this many. */
const HIT_RATE_SAMPLES = 10;

/** @type {import("./plot.js").Subject[]} */
const SUBJECTS = [
  { title: "Page time", unit: "ms", least: 10, lines: { pageP50: "median", pageP95: "p95" } },
  { title: "Hit rate", unit: "%", least: 100, lines: { hitRate: "warm when asked for" } },
  { title: "Loop lag", unit: "ms", least: 10, lines: { lagP50: "median", lagMax: "worst" } },
  { title: "Memory", unit: "MB", least: 10, lines: { rss: "resident", heap: "heap" } },
];

const traceSwitch = byId("trace", HTMLButtonElement);
const modes = byId("modes", HTMLElement);
const samples = new Samples(drawPlots);

/** @type {import("./shapes.js").Snapshot | undefined} */
let snapshot;
/** Why the user's last action failed. It stays until their next. */
let refusal = "";

function drawPlots() {
  const points = samples.kept.flatMap(({ t, values }) => (values ? [{ t, values: { ...values } }] : []));
  points.forEach(({ values }, index) => {
    const stretch = points.slice(Math.max(0, index + 1 - HIT_RATE_SAMPLES), index + 1);
    const [hits, misses] = ["hits", "misses"].map((name) =>
      stretch.reduce((sum, point) => sum + (point.values[name] ?? 0), 0),
    );
    if (hits + misses > 0) values.hitRate = (100 * hits) / (hits + misses);
  });
  byId("plots", HTMLElement).replaceChildren(...SUBJECTS.map((subject) => plot(subject, points)));
}

/** @param {(string | null)[]} problems */
function showProblems(problems) {
  const line = byId("problem", HTMLElement);
  const text = problems.filter(Boolean).join("\n");
  if (line.textContent !== text) line.textContent = text;
}

/** @param {import("./shapes.js").Snapshot} latest */
function draw({ status, profiler, hotspots, capabilities }) {
  const { on, warmedBytes, wastedBytes } = status.readAhead;
  const warming = on ? `${humanBytes(warmedBytes)} warmed, ${humanBytes(wastedBytes)} wasted` : "read-ahead is off";
  const summary = [`Version ${status.version}`, counted(status.connections, "connection"), warming];
  byId("summary", HTMLElement).textContent = summary.join(" · ");
  traceSwitch.setAttribute("aria-checked", String(status.trace.on));
  press(modes, profiler.mode);
  byId("readers", HTMLElement).replaceChildren(...readerTable(status.readers));
  byId("hotspots", HTMLElement).replaceChildren(...hotspotTable(hotspots));

  const lacks = capabilities.unavailable.map(({ name, reason }) => element("li", {}, `${name}: ${reason}`));
  byId("lacks", HTMLElement).replaceChildren(...lacks);
  byId("lacking", HTMLElement).hidden = lacks.length === 0;
  const stuck = status.storage.filter(({ health }) => health !== "ok").map(({ point }) => `${point} does not answer`);
  showProblems([refusal, ...stuck, ...status.roots.map(({ problem }) => problem), status.watch.problem]);
}

async function refresh() {
  try {
    const [status, profiler, { hotspots }, capabilities] = await Promise.all([
      getJson("/api/status"),
      getJson("/api/profiler/state"),
      getJson("/api/profiler/hotspots"),
      snapshot?.capabilities ?? getJson("/api/profiler/capabilities"),
    ]);
    draw((snapshot = { status, profiler, hotspots, capabilities }));
    samples.keepListening();
  } catch (thrown) {
    showProblems([messageOf(thrown)]);
  }
}

/** @param {HTMLElement} button @param {() => Promise<unknown>} action */
function whenClicked(button, action) {
  button.addEventListener("click", async () => {
    refusal = await action().then(() => "", messageOf);
    await refresh();
  });
}

async function copyReport() {
  if (!snapshot) return;
  const box = byId("copy-text", HTMLTextAreaElement);
  box.value = reportOf(snapshot, samples.kept);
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
  samples.clear();
});
whenClicked(byId("copy", HTMLElement), copyReport);

drawPlots();
for (;;) {
  // The stream stays open in a hidden tab, so that one can read in another and then come back to look.
  if (!document.hidden || !snapshot) await refresh();
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
