import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { bitmap, makeLibrary } from "./support/library.js";
import { canMount, run, withDaemon, withServer, withSlowNas } from "./support/programs.js";
import { press, shows } from "./support/reader.js";
import { becomes, unless } from "./support/waiting.js";

/** A verdict needs twenty loads. */
const PAGES = 22;

/** Counts the resource observers that are connected, in `window.observing`. */
function countObservers() {
  window.observing = 0;
  for (const [method, change] of [["observe", 1], ["disconnect", -1]]) {
    const original = PerformanceObserver.prototype[method];
    PerformanceObserver.prototype[method] = function (...args) {
      window.observing += change;
      return original.apply(this, args);
    };
  }
}

/** Plays a 120 Hz display on which every one of 30 frames of scrolling comes late by one. */
async function scrollAtHalfOf120Hz() {
  const waiting = [];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  for (let frame = 0, now = 0; frame < 50; frame++) {
    const scrolls = frame <= 30;
    if (scrolls) dispatchEvent(new Event("scroll"));
    now += (scrolls ? 2000 : 1000) / 120;
    for (const callback of waiting.splice(0)) callback(now);
    await new Promise((resume) => setTimeout(resume));
  }
}

async function verdictAfterReading(tab, daemon) {
  await shows(tab, 1);
  for (let page = 2; page <= PAGES; page++) await press(tab, "ArrowRight", page);
  await daemon.traced({ e: "res", path: `/files/A/1/${PAGES}.bmp` });
  return JSON.parse(run("perf-report", [daemon.data, "--json"])).verdict;
}

export function timingTests(chromium) {
  const inDaemon = (library, flags, use) =>
    withDaemon(library, flags, (daemon) => chromium.withTab({}, (tab) => use(tab, daemon)));

  it("takes no page that was only measured for a load", () =>
    inDaemon(makeLibrary({ "A/1": 20 }), ["--trace"], async (tab, daemon) => {
      await tab.goto(`${daemon.url}/#/A/1?page=12`);
      await shows(tab, 12);
      const measured = tab.waitForResponse((reply) => reply.status() === 206 && reply.url().endsWith("/2.bmp"));
      await press(tab, "2", 12, 13);
      await (await measured).finished();
      await press(tab, "End", 20);
      await daemon.traced({ e: "res", path: "/files/A/1/20.bmp" });
      assert.deepEqual(daemon.events({ path: "/files/A/1/2.bmp" }), []);
    }));

  it("follows the trace without a reload, and observes nothing while it is off", () =>
    inDaemon(makeLibrary({ "A/1": 20 }), [], async (tab, daemon) => {
      const observing = () => tab.evaluate(() => window.observing);
      await tab.addInitScript(countObservers);
      const answered = tab.waitForResponse("**/api/client");
      await tab.goto(`${daemon.url}/#/A/1`);
      await answered;
      await shows(tab, 1);
      assert.equal(await observing(), 0);

      fs.writeFileSync(`${daemon.data}/perf/trace.on`, "");
      await becomes(observing, 1);
      await press(tab, "End", 20);
      assert.equal((await daemon.traced({ e: "hello" })).viewport, "900x600");
      await daemon.traced({ e: "view", preloaded: false });
      const load = await daemon.traced({ e: "res", path: "/files/A/1/20.bmp", cached: false, size: bitmap().length });
      assert.ok(load.server >= 0 && load.total >= load.ttfb, JSON.stringify(load));
      assert.deepEqual(daemon.events({ e: "res", path: "/files/A/1/1.bmp" }), []);

      fs.rmSync(`${daemon.data}/perf/trace.on`);
      await becomes(observing, 0);
    }));

  it("counts dropped frames at the display's own rate, and sends what is left when the page closes", () =>
    inDaemon(makeLibrary({ "A/1": 20 }), ["--trace"], async (tab, daemon) => {
      await tab.addInitScript(countObservers);
      await tab.addInitScript(() => (window.setInterval = () => 0)); // Leaves only the beacon.
      await tab.goto(`${daemon.url}/#/A/1`);
      await shows(tab, 1);
      await becomes(() => tab.evaluate(() => window.observing), 1);
      await tab.evaluate(scrollAtHalfOf120Hz);
      assert.deepEqual(daemon.events({ k: "client" }), []);

      await tab.goto("about:blank");
      await daemon.traced({ e: "frames", refreshHz: 120, p50: 16.7, dropped: 30, exact: false });
    }));

  it("reports a page that was scrolled to before it had come", () =>
    inDaemon(makeLibrary({ "A/1": 3 }), ["--trace"], async (tab, daemon) => {
      const held = new Promise((resolve) => tab.route("**/2.bmp", resolve));
      await tab.goto(`${daemon.url}/#/A/1`);
      await shows(tab, 1);
      await daemon.traced({ e: "hello" });
      await press(tab, "3", 1);
      await tab.evaluate(async () => {
        document.querySelectorAll(".slot")[1].scrollIntoView();
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        await new Promise((resume) => setTimeout(resume, 200));
      });
      await (await held).continue();
      await shows(tab, 2);
      const { wait } = await daemon.traced({ e: "stall" });
      assert.ok(wait >= 200, `${wait} ms`);
    }));

  it("reports loads and stalls from another service's page, through the proxy", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const service = async (request, reply) => {
      if (request.url === "/") {
        const page = `<!doctype html><head></head><body><img src="page/1" width="300" height="450"></body>`;
        return reply.writeHead(200, { "Content-Type": "text/html" }).end(page);
      }
      await released;
      reply.writeHead(200, { "Content-Type": "image/bmp" }).end(bitmap());
    };
    await withServer(service, (upstream) => {
      const flags = ["--trace", "--upstream", upstream, "--proxy-listen", "127.0.0.1:0"];
      return inDaemon(makeLibrary({ "A/1": 1 }), flags, async (tab, daemon) => {
        await tab.goto(await daemon.loggedUrl("proxying on"), { waitUntil: "commit" });
        await daemon.traced({ e: "hello" });
        release();
        await daemon.traced({ e: "res", path: "/page/1" });
        assert.ok((await daemon.traced({ e: "stall" })).wait > 0);
      });
    });
  });

  it("a throttled network ends in the verdict network", () =>
    inDaemon(makeLibrary({ "A/1": PAGES }), ["--trace"], async (tab, daemon) => {
      await tab.goto(daemon.url);
      await daemon.traced({ e: "hello" });
      const devtools = await tab.context().newCDPSession(tab);
      await devtools.send("Network.enable");
      const slow = { offline: false, latency: 0, downloadThroughput: bitmap().length * 3, uploadThroughput: -1 };
      await devtools.send("Network.emulateNetworkConditions", slow);

      await tab.goto(`${daemon.url}/#/A/1`);
      const verdict = await verdictAfterReading(tab, daemon);
      assert.equal(verdict.cause, "network", JSON.stringify(verdict));
    }));

  it("a slow NAS ends in the verdict storage", async (test) => {
    if (unless(test, canMount(), "FUSE mounts are not allowed here")) return;
    await withSlowNas(makeLibrary({ "A/1": PAGES }), 500, (nas) =>
      inDaemon(nas, ["--trace", "--no-read-ahead"], async (tab, daemon) => {
        await tab.goto(`${daemon.url}/#/A/1`);
        const verdict = await verdictAfterReading(tab, daemon);
        assert.equal(verdict.cause, "storage", JSON.stringify(verdict));
      }),
    );
  });
}
