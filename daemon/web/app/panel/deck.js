// The places on deck, in the words of `pagewarm deck`.
import { element, humanBytes } from "../dom.js";
import { duration, notShown, table } from "./tables.js";

/** @typedef {import("./shapes.js").Place} Place */

const MAX_ROWS = 20;

// The status has only sentences for these three. One that is not recognised promises nothing.

/** @param {Place} place */
export const isPlaying = ({ problem }) => Boolean(problem?.startsWith("it is being played"));

/** @param {Place} place */
export const lacksMemory = ({ problem }) => Boolean(problem?.includes("the deck is full"));

/** What is held under any other problem may be for a position that the viewer has left. @param {Place} place */
export const startsAtOnce = ({ held, problem }) => held > 0 && (!problem || problem.startsWith("it starts at once"));

/** "12:03", "1:02:03". @param {number} seconds */
function clockTime(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

/** "page 12", "about 12:03", "the start". @param {Place} place */
export function positionOf({ page, percent, seconds, exact, bytes }) {
  if (page === 1 && !seconds) return "the start";
  // Until its file has been looked at, a place's page may be only a slice of a film.
  if (bytes === 0 && seconds === null && percent === null) return "partway";
  const position = seconds !== null ? clockTime(seconds) : percent !== null ? `${percent}% in` : `page ${page}`;
  return exact ? position : `about ${position}`;
}

/** "read 2 min ago", "jellyfin: next up for Sam". @param {Place} place */
function sourceOf({ source, reason, viewer, idleS }) {
  if (["read", "added", "arrived"].includes(source)) {
    const verb = source === "read" && reason === "next" ? "follows what was read" : source;
    const who = viewer ? ` ${source === "read" ? "by" : "for"} ${viewer}` : "";
    return `${verb} ${duration(Math.round(idleS) * 1000)} ago${who}`;
  }
  const list = reason === "resume" ? "to resume" : reason === "next" ? "next up" : "just added";
  return `${source}: ${list}${viewer ? ` for ${viewer}` : ""}`;
}

/** @param {Place} place */
function rowOf(place) {
  const { chapter, bytes, held, problem } = place;
  const warning = problem && element("small", { className: "problem" }, problem);
  return [
    element("span", { className: "place" }, chapter, element("small", {}, sourceOf(place)), warning),
    positionOf(place),
    held === 0 ? "not held" : held < bytes ? `${humanBytes(held)} of ${humanBytes(bytes)}` : humanBytes(held),
  ];
}

/**
 * The likeliest places that have every word of `filter`. There can be thousands.
 * @param {import("./shapes.js").Status} status
 * @param {string} filter
 */
export function deckTable({ deck, leftOut, hiddenPlaces, readAhead }, filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = [...deck, ...leftOut].filter(({ chapter, viewer, source, problem }) => {
    const text = [chapter, viewer, source, problem].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const unlisted = readAhead.deckLeftOut - leftOut.length;
  const notes = [
    matches.length === 0 && words.length > 0 && "No listed place matches.",
    matches.length > MAX_ROWS && `And ${(matches.length - MAX_ROWS).toLocaleString("en")} more: filter to find one.`,
    unlisted > 0 && `Not listed: ${unlisted.toLocaleString("en")} that did not fit.`,
    notShown(hiddenPlaces, "place"),
  ];
  const rows = matches.slice(0, MAX_ROWS).map(rowOf);
  return table(["Title", "At", "In memory"], rows, "None.", notes.filter(Boolean).join(" "));
}
