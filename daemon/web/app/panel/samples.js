import { getJson, urlOf } from "../api.js";

/** @typedef {import("./shapes.js").Sample} Sample */

const KEPT_SAMPLES = 600;

/** The latest process samples and markers. The daemon records for as long as this listens, and no longer. */
export class Samples {
  /** Oldest first. @type {Sample[]} */
  kept = [];
  /** @type {EventSource | undefined} */
  #stream;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** A stream mends a broken connection by itself, but gives up after an error status. */
  keepListening() {
    if (this.#stream && this.#stream.readyState !== EventSource.CLOSED) return;
    this.#stream = new EventSource(urlOf("/api/profiler/stream?record=1"));
    this.#stream.onopen = () => this.#catchUp().catch(() => {});
    this.#stream.onmessage = ({ data }) => this.#add(JSON.parse(data).samples);
  }

  clear() {
    this.kept = [];
    this.#changed();
  }

  /** A stream starts at the present. What was recorded before is worth seeing too. */
  async #catchUp() {
    this.clear();
    this.#add((await getJson("/api/profiler/samples?cursor=0")).samples);
  }

  /** @param {Sample[]} samples */
  #add(samples) {
    const wanted = samples.filter(({ kind }) => kind === "process" || kind === "marker");
    if (wanted.length === 0) return;
    const bySeq = new Map([...this.kept, ...wanted].map((sample) => [sample.seq, sample]));
    this.kept = [...bySeq.values()].sort((a, b) => a.seq - b.seq).slice(-KEPT_SAMPLES);
    this.#changed();
  }
}
