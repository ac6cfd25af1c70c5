import { counted, element, humanBytes } from "../dom.js";

/** Three significant digits, and no exponent. @param {number} value */
export const figure = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: value >= 100 ? 0 : value >= 10 ? 1 : 2 });

/** "40 ms", "8.2 s", "12 min", "3.5 h", "2 d". @param {number} ms */
export function duration(ms) {
  /** @type {[string, number][]} */
  const units = [["d", 86_400_000], ["h", 3_600_000], ["min", 60_000], ["s", 1000]];
  const [unit, size] = units.find(([, each]) => ms >= each) ?? (ms > 0 ? ["ms", 1] : ["s", 1000]);
  const count = ms / size;
  return `${count.toLocaleString("en", { maximumFractionDigits: count < 10 && size > 1 ? 1 : 0 })} ${unit}`;
}

/** A name, with a remark below it. @param {string} name @param {string | false | null} remark */
const named = (name, remark) => element("span", {}, name, " ", remark && element("small", {}, remark));

/** Keeps each number on one line with its unit. @param {Node | string} cell */
const unbroken = (cell) => (typeof cell === "string" ? cell.replace(/([\d/]) /g, "$1\u00a0") : cell);

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 * @param {string} whenEmpty
 * @param {string} [leftOut] Says which rows are not shown.
 */
export function table(headings, rows, whenEmpty, leftOut) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {(Node | string)[]} */ cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, unbroken(cell))));
  if (rows.length === 0) return [element("caption", {}, leftOut || whenEmpty)];
  return [
    leftOut && element("caption", {}, leftOut),
    element("thead", {}, row("th", headings)),
    element("tbody", {}, ...rows.map((cells) => row("td", cells))),
  ];
}

/** @param {number} count @param {string} noun */
export function notShown(count, noun) {
  return count > 0 ? `${counted(count, `other ${noun}`)}, not shown to you.` : "";
}

/** @param {import("./shapes.js").Hotspot[]} hotspots @param {boolean} isOff */
export function hotspotTable(hotspots, isOff) {
  const rows = hotspots.map(({ category, name, count, p50, p95, max, bytes }) => [
    element("span", {}, element("small", {}, category), " ", name),
    count.toLocaleString("en"),
    ...[p50, p95, max].map((ms) => (max > 0 ? figure(ms) : "")),
    bytes > 0 ? humanBytes(bytes) : "",
  ]);
  const headings = ["Measure point", "Count", "p50 ms", "p95 ms", "Max ms", "Bytes"];
  const nothingYet = "Nothing recorded yet. Read a few pages while this panel is open.";
  return table(headings, rows, isOff ? "Measure points are off." : nothingYet);
}

/** A chapter as a bar: the pages read, then those that are warm. @param {import("./shapes.js").Reader} reader */
function leadBar({ page, pages, leadPages }) {
  const parts = [page, Math.min(leadPages, pages - page)].map((share) => {
    const part = element("span");
    part.style.width = `${(100 * share) / Math.max(pages, 1)}%`;
    return part;
  });
  return element("span", { className: "lead" }, ...parts);
}

/** @param {import("./shapes.js").Status} status */
export function readerTable({ readers, hiddenReaders }) {
  const rows = readers.map((reader) => [
    named(reader.chapter, reader.source === "watch" && "another program"),
    (reader.exact ? "" : "about ") +
      (reader.percent === null ? `${reader.page} / ${reader.pages}` : `${reader.percent}%`),
    leadBar(reader),
    `${counted(reader.leadPages, "page")}, ${humanBytes(reader.leadBytes)}`,
    duration(Math.round(reader.idleS) * 1000),
  ]);
  const headings = ["Chapter", "Page", "", "Warm ahead", "Idle"];
  return table(headings, rows, "Nobody is reading.", notShown(hiddenReaders, "reader"));
}

/** The latest first. @param {import("./shapes.js").Why} why */
export function wakeUpTable({ now, wakeUps }) {
  const rows = wakeUps.map(({ t, ms, by, path, hidden }) => [
    named(path, hidden ? `${by}, while nobody was waiting` : by),
    `${duration(Math.max(now - t, 0))} ago`,
    duration(ms),
  ]);
  return table(["For", "When", "Took"], rows.reverse(), "");
}
