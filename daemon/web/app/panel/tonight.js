// What the panel opens with: whether the next start will be at once, for whom, and if not, why not.
import { byId, counted, element, humanBytes } from "../dom.js";
import { isPlaying, lacksMemory, positionOf, startsAtOnce } from "./deck.js";
import { fill } from "./fill.js";
import { notShown } from "./tables.js";
import { items, storageProblemsIn } from "./verdict.js";

/** @typedef {import("./shapes.js").Place} Place */
/** @typedef {import("./shapes.js").Status} Status */

/** So that the answer fits one screen. */
const MAX_PEOPLE = 6;
const MAX_PLACE_PROBLEMS = 3;

/** @param {number} count */
const number = (count) => count.toLocaleString("en");

/** The nameless last. @param {string} a @param {string} b */
const byName = (a, b) => Number(!a) - Number(!b) || a.localeCompare(b, "en", { numeric: true });

/** In the order of each key's first place. @param {Place[]} places @param {(place: Place) => string} keyOf */
function grouped(places, keyOf) {
  /** @type {Map<string, Place[]>} */
  const groups = new Map();
  for (const place of places) {
    const key = keyOf(place);
    if (!groups.get(key)?.push(place)) groups.set(key, [place]);
  }
  return [...groups];
}

/** @param {Status} status */
function lackOfRoom({ deck, hiddenPlaces, readAhead: { deckLeftOut, deckWantedBytes, deckBudgetBytes } }) {
  const memory =
    deckWantedBytes > deckBudgetBytes &&
    `About ${humanBytes(deckWantedBytes)} would hold them all: see --deck-mb, and a container's memory limit.`;
  // A place that was added by hand, or is held in part, stays in the deck and gives the lack as its problem.
  if (deckLeftOut === 0) return memory && deck.some(lacksMemory) ? [`Not every place fits. ${memory}`] : [];
  const count = `${counted(deckLeftOut, "place")} did not fit${hiddenPlaces > 0 ? ", other users' included" : ""}.`;
  return [`${count} ${memory || "The deck has used up its descriptors: see `pagewarm doctor`."}`];
}

/** One line for each of the commonest problems. @param {Place[]} places */
function placeProblems(places) {
  const troubled = places.filter(({ held, problem }) => problem || held === 0);
  const groups = grouped(troubled, ({ problem }) => problem ?? "nothing of it is held");
  groups.sort(([, a], [, b]) => b.length - a.length);
  const lines = groups.slice(0, MAX_PLACE_PROBLEMS).map(([problem, [{ chapter }, ...others]]) =>
    others.length > 0 ? `${chapter} and ${number(others.length)} more: ${problem}` : `${chapter}: ${problem}`,
  );
  const rest = groups.slice(MAX_PLACE_PROBLEMS).flatMap(([, each]) => each).length;
  return rest > 0 ? [...lines, `${counted(rest, "place")} with other problems: see On deck, below.`] : lines;
}

/** @param {import("./shapes.js").Server} server */
function serverProblems({ kind, askedS, problem, unmapped, unmappedExample }) {
  const lines = problem ? [problem] : askedS === null ? [`${kind} has not answered yet.`] : [];
  if (unmapped === 0) return lines;
  const files = `${counted(unmapped, "file")} that ${unmapped === 1 ? "was" : "were"} not found in the library`;
  const wayOut = "add the folder to the library, or say where it is with --path-map THEIRS=OURS (PATH_MAP)";
  return [...lines, `${kind} lists ${files}${unmappedExample ? `, such as ${unmappedExample}` : ""}: ${wayOut}`];
}

/** A mount's advice, or a problem that its places have, says more. @param {Status} status @param {string[]} said */
function mountsThatCannotHold({ storage }, said) {
  return storage
    .filter(({ point, type, holds }) => holds === false && !said.some((line) => line.includes(`${point} (${type})`)))
    .map(({ point, type }) => `${point} (${type}) cannot hold anything in memory: \`pagewarm doctor\` says why.`);
}

/** @param {Status} status @param {Place[]} places */
function obstaclesIn(status, places) {
  const lines = [
    ...storageProblemsIn(status),
    ...status.servers.flatMap(serverProblems),
    ...lackOfRoom(status),
    ...placeProblems(places),
    ...(status.readAhead.deckProblem ? [status.readAhead.deckProblem] : []),
  ];
  return [...mountsThatCannotHold(status, lines), ...lines];
}

/** @param {Status} status @param {Place[]} places */
function headlineOf(status, places) {
  const { deck, hiddenPlaces, readAhead, storage } = status;
  // On troubled storage a player may wait all the same, and the status does not say which places lie there.
  const isSure = storageProblemsIn(status).length === 0 && storage.every(({ holds }) => holds !== false);
  const promise = isSure ? "will start at once" : "are held in memory";
  const ready = places.filter(startsAtOnce).length;
  const all = places.length + readAhead.deckLeftOut;
  if (readAhead.deckBudgetBytes === 0 && deck.length === 0) return "The deck is off";
  // How many of those that did not fit are this user's is not known.
  if (hiddenPlaces > 0) return `${ready > 0 ? number(ready) : "None"} of your places ${promise}`;
  if (all === 0) return deck.length > 0 ? "Nothing is held yet" : "Nothing is on deck yet";
  if (all === 1 && ready === 0) return "The one place is not ready";
  if (all === 1) return `The one place on deck ${isSure ? promise : "is held in memory"}`;
  return `${ready === all ? "All" : `${ready > 0 ? number(ready) : "None"} of`} ${number(all)} places ${promise}`;
}

/** @param {Status} status @param {Place[]} places */
function summaryOf({ deck, hiddenPlaces, readAhead }, places) {
  const { deckHeldBytes, deckBudgetBytes } = readAhead;
  if (deckBudgetBytes === 0) return "A start waits if the disks are asleep. See --deck-mb.";
  if (deck.length + hiddenPlaces + readAhead.deckLeftOut === 0) return "A place is kept wherever someone stops.";
  const estimates = places.filter((place) => startsAtOnce(place) && positionOf(place).startsWith("about")).length;
  const playing = deck.length - places.length;
  return [
    `${humanBytes(deckHeldBytes)} held, of ${humanBytes(deckBudgetBytes)} at most.`,
    estimates === 1 && "One position is an estimate.",
    estimates > 1 && `${number(estimates)} positions are estimates.`,
    playing > 0 && `${counted(playing, "title")} being played will be held when stopped.`,
    notShown(hiddenPlaces, "place"),
    "A start anywhere else waits if the disks are asleep.",
  ].filter(Boolean).join(" ");
}

/** @param {Status["totals"]} totals */
function recordOf({ since, starts, startsWaited, wakeUpsCaused }) {
  const day = new Date(since).toLocaleDateString("en", { dateStyle: "medium" });
  const record =
    starts > 0
      ? `${counted(starts, "start")} on sleeping disks since ${day}, of which ${number(startsWaited)} waited for them.`
      : `No start on sleeping disks has been seen since ${day}.`;
  return wakeUpsCaused > 0 ? `${record} pagewarm itself woke the disks ${counted(wakeUpsCaused, "time")}.` : record;
}

/**
 * Those who lack the most come first. Each is shown with a place that is not ready, or else with their likeliest.
 * @param {Place[]} places
 * @param {boolean} isComplete Whether these are all the places. If not, nobody's total is known.
 */
function people(places, isComplete) {
  return grouped(places, ({ viewer }) => viewer ?? "")
    .map(([name, theirs]) => ({ name, theirs, lacking: theirs.filter((place) => !startsAtOnce(place)) }))
    .sort((a, b) => b.lacking.length - a.lacking.length || byName(a.name, b.name))
    .map(({ name, theirs, lacking }) => {
      const shown = lacking[0] ?? theirs[0];
      const ready = number(theirs.length - lacking.length);
      const title = `${shown.chapter.split("/").slice(-2).join("/")}: ${positionOf(shown)}`;
      return element(
        "li",
        { className: lacking.length > 0 ? "lacking" : isComplete ? "well" : "" },
        element("strong", {}, name || element("i", {}, "No user named")),
        element("span", {}, isComplete ? `${ready} of ${number(theirs.length)} ready` : `${ready} ready`),
        element("small", {}, lacking.length > 0 && "Not ready: ", title),
      );
    });
}

/** @param {Status} status */
export function drawTonight(status) {
  const places = status.deck.filter((place) => !isPlaying(place));
  const obstacles = obstaclesIn(status, places);
  const hasAnyReady = places.some(startsAtOnce);
  const mood = obstacles.length > 0 ? (hasAnyReady ? "mixed" : "unwell") : hasAnyReady ? "well" : "";
  byId("tonight", HTMLElement).className = `card ${mood}`;
  fill("outlook", element("h3", {}, headlineOf(status, places)), element("p", {}, summaryOf(status, places)));
  fill("record", recordOf(status.totals));
  fill("obstacles", ...items(obstacles));

  const everyone = people([...places, ...status.leftOut], status.leftOut.length === status.readAhead.deckLeftOut);
  const others = everyone.slice(MAX_PEOPLE);
  fill("people", ...everyone.slice(0, MAX_PEOPLE));
  fill("other-people", ...others);
  fill("other-people-count", counted(others.length, "more user"));
  byId("more-people", HTMLElement).hidden = others.length === 0;
}
