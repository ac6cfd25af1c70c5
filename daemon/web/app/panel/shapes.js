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
 * @property {number} bytes
 * @property {number} held
 * @property {number} idleS
 * @property {string | null} problem
 */
/**
 * @typedef {object} Status
 * @property {string} version
 * @property {number} uptimeS
 * @property {number} started
 * @property {number} connections
 * @property {{on: boolean, forced: boolean, dropped: number}} trace
 * @property {Reader[]} readers
 * @property {{on: boolean, warmedBytes: number, wastedBytes: number, deckBudgetBytes: number}} readAhead
 * @property {{state: string, problem: string | null}[]} roots
 * @property {{point: string, health: string, advice: string | null}[]} storage
 * @property {{problem: string | null}} watch
 * @property {Place[]} deck
 * @property {number} hiddenReaders
 * @property {number} hiddenPlaces
 * @property {{since: number, hits: number, misses: number, savedMs: number | null, wakeUpsHidden: number}} totals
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
