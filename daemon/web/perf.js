// Reports what the person at the browser waited for, while pagewarm's trace is on.
//
// A classic script with no imports, since the proxy adds it to other services' pages, whose policies and loaders are
// unknown. While the trace is off it only asks, now and then, whether it has come on.
//
// A page that knows when it turned can say so, and gets a `view` event:
//   dispatchEvent(new CustomEvent("pagewarm:view", { detail: { wait, preloaded } }))
(() => {
  "use strict";

  const ASK_EVERY_MS = 3000;
  const SEND_EVERY_MS = 2000;
  const BATCH = 100;
  const MAX_WAITING = 500;
  /** The second keeps the browser's password box away once a session has ended. */
  const HEADERS = { "Content-Type": "application/json", "X-Requested-With": "fetch" };
  /** Smaller images are icons and covers in a grid, not pages. */
  const MIN_PAGE_PX = 200;

  /** @typedef {{e: string} & Record<string, string | number | boolean | undefined>} ClientEvent */
  /** @typedef {(event: ClientEvent, ended?: number) => void} Report */

  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement)) return;
  const proxied = new URL(script.src).pathname.endsWith("/_pagewarm/perf.js");
  const endpoint = new URL(proxied ? "client" : "api/client", script.src);
  /** What a reverse proxy in front takes off each path before the daemon sees it. */
  const prefix = new URL(proxied ? ".." : ".", script.src).pathname;

  /** @param {number} ms */
  const rounded = (ms) => Math.round(Math.max(ms, 0) * 10) / 10;

  /** @param {number[]} sorted @param {number} share */
  const quantile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];

  // hello

  function browserName() {
    for (const [name, pattern] of /** @type {const} */ ([
      ["Edge", /Edg\w*\/(\d+)/],
      ["Firefox", /(?:Firefox|FxiOS)\/(\d+)/],
      ["Chrome", /(?:Chrome|CriOS)\/(\d+)/],
      ["Safari", /Version\/(\d+).*Safari/],
    ])) {
      const match = pattern.exec(navigator.userAgent);
      if (match) return `${name} ${match[1]}`;
    }
    return "unknown";
  }

  function hello() {
    const { connection } = /** @type {{connection?: {type?: string, effectiveType?: string}}} */ (navigator);
    return {
      e: "hello",
      browser: browserName(),
      viewport: `${innerWidth}x${innerHeight}`,
      connection: connection?.type ?? connection?.effectiveType ?? "unknown",
    };
  }

  // res

  /** The path as the daemon's own `req` line has it, so that the report can join the two. @param {URL} url */
  function tracedPath({ pathname }) {
    const path = pathname.startsWith(prefix) ? pathname.slice(prefix.length - 1) : pathname;
    if (proxied) return path; // The proxy decodes it: it finds a token by its encoded slashes.
    return path.replace(/(%[\da-f]{2})+/gi, (run) =>
      new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))),
    );
  }

  /** Some readers fetch a page and show it from memory. @param {PerformanceResourceTiming} entry @param {URL} url */
  function isImage(entry, url) {
    const { contentType, responseStatus } = /** @type {{contentType?: string, responseStatus?: number}} */ (entry);
    if (responseStatus === 206) return false; // Only its head, to learn its size.
    if (contentType) return contentType.startsWith("image/") && !contentType.includes("svg");
    return entry.initiatorType === "img" || /\.(jpe?g|png|webp|avif|jxl|gif|bmp|tiff?|hei[cf])$/i.test(url.pathname);
  }

  /** @param {PerformanceResourceTiming} entry @param {URL} url */
  function resourceEvent(entry, url) {
    const dns = entry.domainLookupEnd - entry.domainLookupStart;
    const connect = entry.connectEnd - entry.connectStart;
    return {
      e: "res",
      path: tracedPath(url),
      queue: rounded(entry.requestStart - entry.startTime - dns - connect),
      dns: rounded(dns),
      connect: rounded(connect),
      ttfb: rounded(entry.responseStart - entry.requestStart),
      download: rounded(entry.responseEnd - entry.responseStart),
      total: rounded(entry.duration),
      size: entry.encodedBodySize,
      server: entry.serverTiming?.find((timing) => timing.name === "stat")?.duration,
      cached: entry.transferSize === 0 || entry.transferSize < entry.encodedBodySize,
    };
  }

  /** @param {Report} report @param {AbortSignal} signal @param {boolean} buffered Also loads that have ended. */
  function watchResources(report, signal, buffered) {
    const observer = new PerformanceObserver((list) => {
      for (const entry of /** @type {PerformanceResourceTiming[]} */ (list.getEntries())) {
        const url = new URL(entry.name, location.href);
        const answeredHere = entry.responseStart > 0 && url.origin === location.origin && url.protocol !== "blob:";
        if (answeredHere && isImage(entry, url)) report(resourceEvent(entry, url), entry.responseEnd);
      }
    });
    observer.observe({ type: "resource", buffered });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  // view

  /** @param {Report} report @param {AbortSignal} signal */
  function watchTurns(report, signal) {
    const turned = (/** @type {Event} */ event) => {
      const { wait, preloaded } = /** @type {CustomEvent} */ (event).detail;
      report({ e: "view", wait: rounded(wait), preloaded });
    };
    addEventListener("pagewarm:view", turned, { signal });
  }

  // stall

  /** @param {HTMLImageElement} image */
  const isBlank = (image) => !image.complete || !image.currentSrc;

  /** An image that has not arrived may have no size yet; the room kept for it then tells. @param {Element} image */
  function isPageSized(image) {
    const { width, height } = image.getBoundingClientRect();
    return width >= MIN_PAGE_PX && height >= MIN_PAGE_PX;
  }

  /** @param {Node} node @returns {HTMLImageElement[]} */
  function imagesIn(node) {
    if (node instanceof HTMLImageElement) return [node];
    return node instanceof Element ? [...node.getElementsByTagName("img")] : [];
  }

  /** Times images that are on screen before they have arrived. @param {Report} report @param {AbortSignal} signal */
  function watchStalls(report, signal) {
    /** @type {WeakMap<EventTarget, number>} */
    const blankSince = new WeakMap();
    const settle = (/** @type {Element} */ image) => {
      const since = blankSince.get(image);
      blankSince.delete(image);
      if (since !== undefined && isPageSized(image)) report({ e: "stall", wait: rounded(performance.now() - since) });
    };
    const onScreen = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting, time } of entries) {
        if (!isIntersecting) settle(target);
        else if (isBlank(/** @type {HTMLImageElement} */ (target))) blankSince.set(target, time);
      }
    });
    const added = new MutationObserver((changes) => {
      for (const { addedNodes, removedNodes } of changes) {
        for (const image of [...removedNodes].flatMap(imagesIn)) onScreen.unobserve(image);
        for (const image of [...addedNodes].flatMap(imagesIn)) onScreen.observe(image);
      }
    });
    for (const image of document.images) onScreen.observe(image);
    added.observe(document.documentElement, { childList: true, subtree: true });
    const loaded = (/** @type {Event} */ { target }) => target instanceof HTMLImageElement && settle(target);
    document.addEventListener("load", loaded, { capture: true, signal });
    signal.addEventListener("abort", () => {
      onScreen.disconnect();
      added.disconnect();
    });
  }

  // frames

  const MIN_FRAMES = 5;
  const MAX_FRAMES = 600;
  /** Scrolling has ended after this many frames without any. */
  const STILL_FRAMES = 12;

  /** No frame is shorter than the display's period, so the short ones give its rate. @param {number[]} gaps */
  function cadenceHz(gaps) {
    const sorted = [...gaps].sort((a, b) => a - b);
    const onTime = sorted.filter((gap) => gap <= quantile(sorted, 0.25) * 1.25);
    return Math.round((1000 * onTime.length) / onTime.reduce((sum, gap) => sum + gap, 0)) || 0;
  }

  /**
   * @param {number[]} gaps Times between frames while scrolling.
   * @param {number[]} still And just after it. These show the display's rate even if every frame before was late.
   */
  function framesEvent(gaps, still) {
    const sorted = [...gaps].sort((a, b) => a - b);
    const refreshHz = Math.max(cadenceHz(gaps), cadenceHz(still));
    return {
      e: "frames",
      refreshHz,
      p50: rounded(quantile(sorted, 0.5)),
      p95: rounded(quantile(sorted, 0.95)),
      worst: rounded(quantile(sorted, 1)),
      dropped: gaps.reduce((sum, gap) => sum + Math.max(0, Math.round((gap * refreshHz) / 1000) - 1), 0),
      exact: false, // Browsers do not state the rate to a page.
    };
  }

  /** Times frames for as long as anything on the page scrolls. @param {Report} report @param {AbortSignal} signal */
  function watchFrames(report, signal) {
    let sampling = false;
    let scrolled = false;
    let interruptions = 0;
    const nextFrame = () => /** @type {Promise<number>} */ (new Promise(requestAnimationFrame));

    async function sample() {
      const interruptionsBefore = interruptions;
      /** @type {[number[], number[]]} */
      const [gaps, still] = [[], []];
      let last = await nextFrame();
      while (still.length < STILL_FRAMES && gaps.length < MAX_FRAMES) {
        scrolled = false;
        const now = await nextFrame();
        if (signal.aborted || interruptions !== interruptionsBefore) return;
        still.push(now - last);
        if (scrolled) gaps.push(...still.splice(0));
        last = now;
      }
      if (gaps.length >= MIN_FRAMES) report(framesEvent(gaps, still));
    }

    function noteScroll() {
      scrolled = true;
      if (!sampling) sample().finally(() => (sampling = false));
      sampling = true;
    }
    addEventListener("scroll", noteScroll, { capture: true, passive: true, signal });
    // A hidden tab draws nothing, and that pause is no dropped frame.
    document.addEventListener("visibilitychange", () => interruptions++, { signal });
  }

  // Sending

  /** Observes and sends until `signal` aborts. @param {AbortSignal} signal @param {boolean} sincePageLoad */
  function record(signal, sincePageLoad) {
    /** @type {{event: ClientEvent, ended: number}[]} */
    const waiting = [];
    /** @type {Report} */
    const report = (event, ended = performance.now()) => {
      if (waiting.length < MAX_WAITING) waiting.push({ event, ended });
    };
    // The daemon dates an event by its age, so the two clocks need not agree.
    /** @param {(body: string) => unknown} post */
    const flush = (post) => {
      const aged = waiting.splice(0).map(({ event, ended }) => ({ ...event, ago: rounded(performance.now() - ended) }));
      while (aged.length > 0) post(JSON.stringify(aged.splice(0, BATCH)));
    };
    const send = () => flush((body) => fetch(endpoint, { method: "POST", body, headers: HEADERS }).catch(() => {}));
    const beacon = () => flush((body) => navigator.sendBeacon(endpoint, body));

    const timer = setInterval(send, SEND_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("pagehide", beacon, { signal });
    document.addEventListener("visibilitychange", () => document.hidden && beacon(), { signal });

    report(hello());
    watchResources(report, signal, sincePageLoad);
    watchTurns(report, signal);
    watchStalls(report, signal);
    watchFrames(report, signal);
  }

  /** Undefined if the daemon does not answer: a bad network is when the timings matter most. */
  async function isTraceOn() {
    try {
      const reply = await fetch(endpoint, { headers: HEADERS, cache: "no-store" });
      return reply.ok && (await reply.json()).on === true;
    } catch {
      return undefined;
    }
  }

  // Polled, because a stream would hold one of the browser's six connections and so lengthen the queue being measured.
  async function followTrace() {
    /** @type {AbortController | undefined} */
    let recording;
    for (let first = true; ; first = false) {
      const on = document.hidden && !first ? undefined : await isTraceOn();
      if (on && !recording) {
        recording = new AbortController();
        record(recording.signal, first);
      } else if (on === false) {
        recording?.abort();
        recording = undefined;
      }
      await new Promise((resume) => setTimeout(resume, ASK_EVERY_MS));
    }
  }

  followTrace();
})();
