import { counted, element, humanBytes } from "../dom.js";

/** Three significant digits, and no exponent. @param {number} value */
export const figure = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: value >= 100 ? 0 : value >= 10 ? 1 : 2 });

/** @param {string[]} headings @param {(Node | string)[][]} rows @param {string} whenEmpty */
function table(headings, rows, whenEmpty) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {(Node | string)[]} */ cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  if (rows.length === 0) return [element("caption", {}, whenEmpty)];
  return [element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells)))];
}

/** @param {import("./shapes.js").Hotspot[]} hotspots */
export function hotspotTable(hotspots) {
  const rows = hotspots.map(({ category, name, count, p50, p95, max, bytes }) => [
    element("span", {}, element("small", {}, category), " ", name),
    count.toLocaleString("en"),
    ...[p50, p95, max].map((ms) => (max > 0 ? figure(ms) : "")),
    bytes > 0 ? humanBytes(bytes) : "",
  ]);
  const headings = ["Measure point", "Count", "p50 ms", "p95 ms", "Max ms", "Bytes"];
  return table(headings, rows, "Nothing recorded yet. Read a few pages while this panel is open.");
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

/** @param {import("./shapes.js").Reader[]} readers */
export function readerTable(readers) {
  const rows = readers.map((reader) => [
    element("span", {}, reader.chapter, " ", reader.source === "watch" && element("small", {}, "another program")),
    `${reader.page} / ${reader.pages}`,
    leadBar(reader),
    `${counted(reader.leadPages, "page")}, ${humanBytes(reader.leadBytes)}`,
    `${Math.round(reader.idleS)} s`,
  ]);
  return table(["Chapter", "Page", "", "Warm ahead", "Idle"], rows, "Nobody is reading.");
}
