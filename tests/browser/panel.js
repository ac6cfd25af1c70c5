import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { LAN_HOST, PHONE } from "./support/chromium.js";
import { makeLibrary, scratch } from "./support/library.js";
import { Daemon, run, withDaemon } from "./support/programs.js";
import { becomes } from "./support/waiting.js";

export function panelTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Private Series/1": 12 });
  before(() => daemon.start(library, "--no-auth"));
  after(() => daemon.stop());

  const isRecording = async () => (await daemon.get("/api/profiler/state")).recording;

  const figure = (tab, title) => tab.locator("figure", { hasText: title });

  async function inPanel(use, options = {}) {
    await chromium.withTab(options, async (tab) => {
      await tab.goto(`${daemon.url.replace("127.0.0.1", LAN_HOST)}/perf`);
      await becomes(isRecording, true);
      await use(tab);
    });
  }

  /** Lets `change` alter the daemon's answers on one route, for what takes a real fault or an hour to come about. */
  const alter = (tab, route, change) =>
    tab.route(`**${route}`, (asked) =>
      daemon.get(route).then((json) => asked.fulfill({ json: { ...json, ...change(json) } })),
    );

  /** Whatever reaches past the screen's edge, or has to be scrolled sideways. */
  const tooWide = (tab) =>
    tab.evaluate(() =>
      [...document.querySelectorAll("html, section, .card")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > 391)
        .map((box) => box.textContent.slice(0, 60)),
    );

  async function readSomePages() {
    const announce = (path) => fetch(`${daemon.url}/api/ahead`, { method: "POST", body: JSON.stringify({ path }) });
    await announce("Private Series/1");
    await becomes(async () => (await daemon.get("/api/status")).readers[0]?.leadPages > 0, true);
    for (const page of [1, 2, 3]) await (await fetch(`${daemon.url}/files/Private Series/1/${page}.bmp`)).blob();
    await announce("Private Series/1/3.bmp"); // Or three pages would count as a reader for only a few seconds.
  }

  it("shows plots, readers and hotspots, and resets them", () =>
    inPanel(async (tab) => {
      await readSomePages();
      for (const title of ["Page time", "Loop lag", "Memory"]) {
        await figure(tab, title).locator("path.line-0").waitFor({ state: "attached" });
      }
      await tab.getByRole("row", { name: /Private Series\/1 3 \/ 12 9 pages/ }).waitFor();
      const spot = (await daemon.get("/api/profiler/hotspots")).hotspots.find(({ category }) => category === "warm");
      const row = tab.getByRole("cell", { name: `warm ${spot.name}`, exact: true });
      await row.waitFor();

      await tab.getByRole("button", { name: "Reset" }).click();
      await row.waitFor({ state: "detached" });
    }));

  it("switches the trace and the mode", () =>
    inPanel(async (tab) => {
      for (const on of [true, false]) {
        await tab.getByRole("switch", { checked: !on }).click();
        await tab.getByRole("switch", { checked: on }).waitFor();
        assert.equal(fs.existsSync(`${daemon.data}/perf/trace.on`), on);
      }
      for (const mode of ["full", "signpost"]) {
        await tab.getByRole("button", { name: mode }).click();
        await tab.getByRole("button", { name: mode, pressed: true }).waitFor();
        assert.equal((await daemon.get("/api/profiler/state")).mode, mode);
      }
    }));

  it("copies a report without names, over plain HTTP", () =>
    inPanel(async (tab) => {
      assert.equal(await tab.evaluate(() => isSecureContext), false);
      const hasMark = tab.waitForResponse(
        async (reply) => reply.url().includes("/samples") && (await reply.text()).includes("Private note"),
      );
      run("pagewarm", ["profile", "mark", "Private note"], { DATA: daemon.data });
      await hasMark;
      await tab.waitForRequest("**/api/status"); // The next round begins once that one is drawn.
      await readSomePages();
      await tab.getByRole("cell", { name: /^request/ }).first().waitFor();
      await figure(tab, "Page time").locator("path.line-0").waitFor({ state: "attached" });
      await tab.getByRole("row", { name: /Private Series\/1 3 \/ 12/ }).waitFor();
      await tab.getByRole("button", { name: "Copy as JSON" }).click();
      await tab.getByText("Copied.").waitFor();

      await tab.goto("data:text/html,<textarea autofocus></textarea>");
      await tab.getByRole("textbox").press("Control+V");
      const pasted = await tab.getByRole("textbox").inputValue();
      const report = JSON.parse(pasted);
      assert.equal(report.status.readers[0].pages, 12);
      assert.ok(report.hotspots.length > 0 && report.samples.some(({ category }) => category === "user"));
      for (const name of ["Private", library, daemon.data]) assert.ok(!pasted.includes(name), name);
    }));

  it("opens on what happened before, failing pages included, and leaves no request of its own in it", () => {
    const books = makeLibrary({ "A/1": 3 });
    fs.writeFileSync(`${books}/A/2.cbz`, "no archive at all");
    return withDaemon(books, ["--no-read-ahead"], async (own) => {
      for (const page of [1, 2]) await (await fetch(`${own.url}/files/A/1/${page}.bmp`)).blob();
      for (const page of [1, 2, 3, 4]) assert.equal((await fetch(`${own.url}/files/A/2.cbz/${page}.jpg`)).status, 422);
      await fetch(`${own.url}/api/ahead`, { method: "POST", body: JSON.stringify({ path: "A/1/2.bmp" }) });
      const paths = async () => (await (await fetch(`${own.url}/api/recent`)).text()).match(/"path":"[^"]*"/g);
      const earlier = await paths();
      await chromium.withTab({}, async (tab) => {
        await tab.goto(`${own.url}/perf`);
        await tab.locator("#verdict.unwell", { hasText: "4 of 6 page loads failed" }).waitFor();
        await tab.getByRole("list", { name: "What is wrong" }).getByText("4 requests failed").waitFor();
        await figure(tab, "Page time").locator("path.line-0").waitFor({ state: "attached" });
        await tab.getByRole("row", { name: /A\/1 2 \/ 3/ }).waitFor();
      });
      assert.deepEqual((await paths()).sort(), earlier.sort());
    });
  });

  it("repeats the status, leaves gaps in its plots, and fits a phone", () =>
    chromium.withTab(PHONE, async (tab) => {
      const advice = "/mnt/nas (cifs) keeps nothing that is warmed, so read-ahead is off there";
      const chapter = `<b>${"A_Series_With_A_Long_Name".repeat(3)}</b>/Volume 12.cbz`;
      const place = { chapter, page: 1120, pages: 1400, percent: null, idleS: 7200 };
      await alter(tab, "/api/status", ({ trace, storage }) => ({
        trace: { ...trace, dropped: 1200 },
        storage: [{ ...storage[0], advice }],
        readers: [{ ...place, exact: false, source: "watch", leadPages: 120, leadBytes: 2e8 }],
        deck: [{ ...place, bytes: 3e7, held: 1e7, problem: "it is being warmed" }],
        totals: { since: 0, hits: 9400, misses: 600, savedMs: 5_400_000, wakeUpsHidden: 12 },
      }));
      await alter(tab, "/api/why", ({ now }) => ({
        cause: "none",
        wakeUps: [{ t: now - 60_000, ms: 8200, by: "another program", path: chapter, hidden: false }],
        intervals: [400, 390, 380, 200, 190].map((ago) => ({ t: now - ago * 1000, pageP50: 412, hits: 1, misses: 0 })),
      }));
      await tab.goto(`${daemon.url}/perf`);
      const texts = [advice, "dropped 1,200 lines", "about 1120 / 1400", "9.5 MB of 29 MB", "94% of 10,000", "8.2 s"];
      for (const text of [...texts, "1.5 h of waiting spared"]) await tab.getByText(text).waitFor();
      assert.equal(await tab.getByText(chapter).count(), 3);
      assert.equal(await tab.locator("#verdict.well").count(), 0);
      assert.match(await figure(tab, "Page time").locator("path").getAttribute("d"), /^M[^M]+M[^M]+$/);
      assert.equal(await figure(tab, "Hit rate").locator("strong").textContent(), "–");
      assert.deepEqual(await tooWide(tab), []);
    }));

  it("has a report that fits a phone too", () =>
    chromium.withTab(PHONE, async (tab) => {
      const load = { k: "req", status: 200, ms: 12_345, access: 0.012, stat: 1234, open: 2345, first: 12_340 };
      const lines = Array.from({ length: 1500 }, (_, page) => [
        { ...load, t: 1.8e12 + page * 20_000, path: `/files/${"Long_Name".repeat(9)}/${page}.jpg` },
        { k: "req", t: 1.8e12 + page * 20_000, m: "GET", path: "/api/v1/books/12/pages/3/thumbnail", ms: 12_345 },
      ]);
      const folder = scratch();
      fs.writeFileSync(`${folder}/trace.jsonl`, lines.flat().map((line) => `${JSON.stringify(line)}\n`).join(""));
      run("perf-report", [`${folder}/trace.jsonl`, "--html", `${folder}/report.html`]);
      await tab.goto(`file://${folder}/report.html`);
      await tab.getByRole("heading", { name: "Slowest loads" }).waitFor();
      assert.deepEqual(await tooWide(tab), []);
    }));

  it("notices a daemon that hangs or has gone, and that it is back", () =>
    inPanel(async (tab) => {
      const notice = tab.getByText("pagewarmd does not answer");
      await tab.locator("#verdict").waitFor();
      await daemon.whilePaused(() => notice.waitFor());
      await notice.waitFor({ state: "hidden" });
      await daemon.stop();
      await notice.waitFor();
      await daemon.start(library, "--no-auth");
      await notice.waitFor({ state: "hidden" });
    }));

  it("leaves the reader its connections with six tabs open, and stops recording after the last", async () => {
    await inPanel(async (first) => {
      for (let more = 0; more < 5; more++) {
        const tab = await first.context().newPage();
        await tab.goto(first.url());
        await tab.locator("#verdict").waitFor();
      }
      assert.equal(await first.evaluate(async () => (await fetch("files/Private Series/1/1.bmp")).status), 200);
      assert.equal((await daemon.get("/api/profiler/state")).listeners, 0);
    });
    await becomes(isRecording, false);
  });
}
