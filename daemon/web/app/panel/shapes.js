// What the daemon answers, as far as the panel uses it. daemon/api declares the same shapes.

/** @typedef {{seq: number, t: number, kind: string, category?: string, name?: string, values?: Figures}} Sample */
/** @typedef {Record<string, number | null | undefined>} Figures */
/**
 * @typedef {object} Hotspot
 * @property {string} category
 * @property {string} name
 * @property {number} count
 * @property {number} p50
 * @property {number} p95
 * @property {number} max
 * @property {number} bytes
 */
/**
 * @typedef {object} Reader
 * @property {string} source
 * @property {string} chapter
 * @property {number} page
 * @property {number | null} percent Of a file that has slices in place of pages.
 * @property {number} pages
 * @property {boolean} exact
 * @property {number} leadPages
 * @property {number} leadBytes
 * @property {number} idleS
 */
/**
 * @typedef {object} Place
 * @property {string} chapter
 * @property {number} page
 * @property {number | null} percent Of a file that has slices in place of pages.
 * @property {number | null} seconds Of video and audio.
 * @property {boolean} exact
 * @property {string} source
 * @property {string} reason
 * @property {string | null} viewer
 * @property {number} bytes
 * @property {number} held
 * @property {number} idleS
 * @property {string | null} problem
 */
/**
 * @typedef {object} ReadAhead
 * @property {boolean} on
 * @property {number} warmedBytes
 * @property {number} wastedBytes
 * @property {number} deckBudgetBytes
 * @property {number} deckHeldBytes Bytes that places share count once.
 * @property {number} deckWantedBytes
 * @property {number} deckLeftOut Every user's.
 * @property {string | null} deckProblem
 */
/**
 * @typedef {object} Server
 * @property {string} kind
 * @property {number} unmapped
 * @property {string | null} unmappedExample
 * @property {number | null} askedS
 * @property {string | null} problem
 */
/**
 * @typedef {object} Totals
 * @property {number} since
 * @property {number} hits
 * @property {number} misses
 * @property {number | null} savedMs
 * @property {number} wakeUpsHidden
 * @property {number} wakeUpsCaused
 * @property {number} starts
 * @property {number} startsWaited
 */
/**
 * @typedef {object} Status
 * @property {string} version
 * @property {number} uptimeS
 * @property {number} started
 * @property {number} connections
 * @property {{on: boolean, forced: boolean, dropped: number}} trace
 * @property {Reader[]} readers
 * @property {ReadAhead} readAhead
 * @property {{state: string, problem: string | null}[]} roots
 * @property {{point: string, type: string, health: string, advice: string | null, holds: boolean | null}[]} storage
 * @property {{problem: string | null}} watch
 * @property {Server[]} servers
 * @property {Place[]} deck The likeliest first.
 * @property {Place[]} leftOut The likeliest few of those that did not fit.
 * @property {number} hiddenReaders
 * @property {number} hiddenPlaces
 * @property {Totals} totals
 */
/**
 * @typedef {object} Why
 * @property {string} cause
 * @property {string} confidence
 * @property {string} headline
 * @property {string} summary
 * @property {string} mood
 * @property {{from: number, to: number} | null} over The trouble, if it has ended.
 * @property {string[]} evidence
 * @property {string[]} advice
 * @property {number} failed
 * @property {{t: number, ms: number, by: string, path: string, hidden: boolean}[]} wakeUps
 * @property {number} now
 * @property {{t: number, pageP50: number | null, pageP95: number | null, hits: number, misses: number}[]} intervals
 */
/** @typedef {{available: string[], unavailable: {name: string, reason: string}[]}} Capabilities */
/**
 * @typedef {object} Snapshot
 * @property {Status} status
 * @property {Why} why
 * @property {Why | undefined} whyBeforeRestart If the daemon was restarted while this page was open.
 * @property {Sample[]} samples Process samples and markers, oldest first.
 * @property {number} cursor Past those.
 * @property {{mode: string, options: {intervalMs: number}}} profiler
 * @property {boolean} isOff The measure points are, so this page asks for no recording.
 * @property {Hotspot[]} hotspots
 * @property {Capabilities} capabilities
 */

export {};
