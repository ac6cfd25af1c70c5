// What the daemon answers, as far as the panel uses it. daemon/api declares the same shapes.

/** @typedef {{seq: number, t: number, kind: string, category?: string, name?: string, values?: Figures}} Sample */
/** @typedef {Record<string, number | undefined>} Figures */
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
 * @property {number} pages
 * @property {number} leadPages
 * @property {number} leadBytes
 * @property {number} idleS
 */
/**
 * @typedef {object} Status
 * @property {string} version
 * @property {number} connections
 * @property {{on: boolean, forced: boolean}} trace
 * @property {Reader[]} readers
 * @property {{on: boolean, warmedBytes: number, wastedBytes: number}} readAhead
 * @property {{state: string, problem: string | null}[]} roots
 * @property {{point: string, type: string, retention: string, health: string}[]} storage
 * @property {{problem: string | null}} watch
 */
/** @typedef {{available: string[], unavailable: {name: string, reason: string}[]}} Capabilities */
/** @typedef {{status: Status, profiler: {mode: string}, hotspots: Hotspot[], capabilities: Capabilities}} Snapshot */

export {};
