import { element } from "../dom.js";
import { figure } from "./tables.js";

/** @typedef {import("./shapes.js").Figures} Figures */
/** @typedef {{t: number, values: Figures}} Point */
/**
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} unit
 * @property {number} least The scale reaches at least this high, so that noise looks flat.
 * @property {Record<string, string>} lines Labels, by the name of their figure. The first is the main one.
 */

const WINDOW_MS = 120_000;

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

/** One figure or two over the last two minutes. @param {Subject} subject @param {Point[]} points Oldest first. */
export function plot({ title, unit, least, lines }, points) {
  const now = points.at(-1)?.t ?? 0;
  const series = Object.keys(lines).map((name) =>
    points.flatMap(({ t, values: { [name]: value } }) =>
      value === undefined || t < now - WINDOW_MS ? [] : [{ age: now - t, value }],
    ),
  );
  const top = roundedUp(Math.max(least, ...series.flat().map(({ value }) => value)));

  const chart = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  series.forEach((line, order) => {
    const places = line.map(({ age, value }) => `${100 - (100 * age) / WINDOW_MS},${100 - (100 * value) / top}`);
    // The last step has no length, so that a single sample still shows as a dot.
    if (places.length > 0) chart.prepend(shape("path", { class: `line-${order}`, d: `M${places.join("L")}h0` }));
  });

  const latest = Object.values(lines).map((label, order) => {
    const value = series[order].at(-1)?.value;
    const text = value === undefined ? "–" : `${figure(value)} ${unit}`;
    return element("span", { className: `line-${order}` }, element("strong", {}, text), element("small", {}, label));
  });
  return element(
    "figure",
    { className: "card" },
    element("figcaption", {}, element("h2", {}, title), ...latest),
    element("small", { className: "scale" }, `${figure(top)} ${unit}`),
    chart,
    element("small", { className: "ages" }, element("span", {}, "2 min ago"), element("span", {}, "now")),
  );
}
