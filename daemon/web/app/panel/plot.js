import { element } from "../dom.js";
import { figure } from "./tables.js";

/** @typedef {import("./shapes.js").Figures} Figures */
/** @typedef {{t: number, values: Figures}} Point */
/**
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} unit
 * @property {number} minTop The scale reaches at least this high, so that noise looks flat.
 * @property {Record<string, string>} lines Labels, by the name of their figure. The first is the main one.
 */

/** @typedef {{now: number, windowMs: number, stepMs: number}} Axis Points are `stepMs` apart, but for gaps. */

const MINUTE_MS = 60_000;
/** The length of each of the verdict's intervals. */
const INTERVAL_MS = 10_000;

/** @type {Subject[]} */
const READING = [
  { title: "Page time", unit: "ms", minTop: 10, lines: { pageP50: "median", pageP95: "p95" } },
  { title: "Hit rate", unit: "%", minTop: 100, lines: { hitRate: "ready just now" } },
];
/** @type {Subject[]} */
const PROCESS = [
  { title: "Loop lag", unit: "ms", minTop: 10, lines: { lagP50: "median", lagMax: "worst" } },
  { title: "Memory", unit: "MB", minTop: 10, lines: { rss: "resident", heap: "heap" } },
];

/** @param {string} tag @param {Record<string, string>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** The next of 1, 2, 5, 10, 20 and so on. @param {number} value */
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/** One figure or two. @param {Subject} subject @param {Point[]} points Oldest first. @param {Axis} axis */
function plot({ title, unit, minTop, lines }, points, { now, windowMs, stepMs }) {
  const series = Object.keys(lines).map((name) =>
    points.flatMap(({ t, values: { [name]: value } }) =>
      typeof value === "number" && t >= now - windowMs ? [{ age: now - t, value }] : [],
    ),
  );
  const top = roundedUp(Math.max(minTop, ...series.flat().map(({ value }) => value)));

  const chart = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  series.forEach((line, order) => {
    const steps = line.map(({ age, value }, index) => {
      const place = `${100 - (100 * Math.max(age, 0)) / windowMs},${100 - (100 * value) / top}`;
      const follows = index > 0 && line[index - 1].age - age < 1.9 * stepMs;
      // After a gap the line starts afresh, with a step of no length so that a single point still shows as a dot.
      return follows ? `L${place}` : `M${place}h0`;
    });
    if (steps.length > 0) chart.prepend(shape("path", { class: `line-${order}`, d: steps.join("") }));
  });

  const latest = Object.values(lines).map((label, order) => {
    const last = series[order].at(-1);
    const text = last && last.age < 3 * stepMs ? `${figure(last.value)} ${unit}` : "–";
    return element("span", { className: `line-${order}` }, element("strong", {}, text), element("small", {}, label));
  });
  const ends = [`${windowMs / MINUTE_MS} min ago`, "now"];
  return element(
    "figure",
    { className: "card" },
    element("figcaption", {}, element("h2", {}, title), ...latest),
    element("small", { className: "scale" }, `${figure(top)} ${unit}`),
    chart,
    element("small", { className: "ages" }, ...ends.map((end) => element("span", {}, end))),
  );
}

/** As far back as anything was read, up to an hour. @param {import("./shapes.js").Why} why */
export function readingPlots({ now, intervals }) {
  const points = intervals.map(({ t, pageP50, pageP95, hits, misses }) => ({
    t: t + INTERVAL_MS / 2,
    values: { pageP50, pageP95, hitRate: hits + misses > 0 ? (100 * hits) / (hits + misses) : null },
  }));
  const minutes = [2, 5, 15, 30].find((span) => now - span * MINUTE_MS <= (points[0]?.t ?? now)) ?? 60;
  return READING.map((subject) => plot(subject, points, { now, windowMs: minutes * MINUTE_MS, stepMs: INTERVAL_MS }));
}

/** @param {import("./shapes.js").Sample[]} samples @param {number} stepMs */
export function processPlots(samples, stepMs) {
  const points = samples.flatMap(({ t, values }) => (values ? [{ t, values }] : []));
  const axis = { now: points.at(-1)?.t ?? 0, windowMs: 2 * MINUTE_MS, stepMs };
  return PROCESS.map((subject) => plot(subject, points, axis));
}
