import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { LAN_HOST, PHONE } from "./support/chromium.js";
import { makeLibrary, scratch } from "./support/library.js";
import { alter, tooWide } from "./support/panel.js";
import { Daemon, canMount, run, underPrefix, withDaemon, withServer, withSlowNas } from "./support/programs.js";
import { becomes, unless } from "./support/waiting.js";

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
      const place = { chapter, page: 1120, pages: 1400, percent: null, seconds: null, idleS: 7200 };
      await alter(tab, daemon, "/api/status", ({ trace, storage }) => ({
        trace: { ...trace, dropped: 1200 },
        storage: [{ ...storage[0], advice }],
        readers: [{ ...place, exact: false, source: "watch", leadPages: 120, leadBytes: 2e8 }],
        deck: [{ ...place, source: "read", bytes: 3e7, held: 1e7, problem: "it is being warmed" }],
        totals: { since: 0, hits: 9400, misses: 600, savedMs: 5_400_000, wakeUpsHidden: 12 },
      }));
      await alter(tab, daemon, "/api/why", ({ now }) => ({
        cause: "none",
        mood: "well",
        wakeUps: [{ t: now - 60_000, ms: 8200, by: "another program", path: chapter, hidden: false }],
        intervals: [400, 390, 380, 200, 190].map((ago) => ({ t: now - ago * 1000, pageP50: 412, hits: 1, misses: 0 })),
      }));
      await tab.goto(`${daemon.url}/perf`);
      const texts = [advice, "dropped 1,200 lines", "about 1120 / 1400", "9.5 MB of 29 MB", "94% of 10,000", "8.2 s"];
      for (const text of [...texts, "1.5 h of waiting spared"]) await tab.getByText(text).waitFor();
      assert.equal(await tab.locator("table").getByText(chapter).count(), 3);
      assert.equal(await tab.locator("#verdict.well").count(), 0);
      assert.match(await figure(tab, "Page time").locator("path").getAttribute("d"), /^M[^M]+M[^M]+$/);
      assert.equal(await figure(tab, "Hit rate").locator("strong").textContent(), "–");
      assert.deepEqual(await tooWide(tab), []);
    }));

  it("has a report in plain words that fits a phone too", () =>
    chromium.withTab(PHONE, async (tab) => {
      const load = { k: "req", status: 200, access: 0.012, stat: 1234, open: 2345, first: 12_340 };
      const lines = Array.from({ length: 1500 }, (_, page) => [
        { ...load, t: 1.8e12 + page * 20_000, ms: 12_345 + page, path: `/files/${"Long_Name".repeat(9)}/${page}.jpg` },
        { k: "req", t: 1.8e12 + page * 20_000, m: "GET", path: "/api/v1/books/12/pages/3/thumbnail", ms: 12_345 },
      ]);
      const folder = scratch();
      fs.writeFileSync(`${folder}/trace.jsonl`, lines.flat().map((line) => `${JSON.stringify(line)}\n`).join(""));
      run("perf-report", [`${folder}/trace.jsonl`, "--html", `${folder}/report.html`]);
      await tab.goto(`file://${folder}/report.html`);
      await tab.getByRole("heading", { name: "Slowest loads" }).waitFor();
      assert.match(await tab.locator("h1").textContent(), /^The storage is slow/);
      assert.doesNotMatch(await tab.locator("body").innerText(), /`|Verdict:/);
      await tab.locator("code", { hasText: "pagewarm doctor" }).waitFor();
      assert.deepEqual(await tooWide(tab), []);
      const widths = await tab.locator("td:first-child").evaluateAll((names) => names.map((name) => name.offsetWidth));
      assert.ok(widths.length > 10 && Math.min(...widths) > 300, `names should have a line each, and have ${widths}`);
    }));

  it("tells one story of slow storage, however many pages read-ahead has ready", (test) =>
    unless(test, canMount(), "FUSE cannot be mounted here") ||
    withSlowNas(makeLibrary({ "A/1": 30 }), 400, (nas) =>
      withDaemon(nas, [], (own) =>
        chromium.withTab({}, async (tab) => {
          const read = async (page) => (await fetch(`${own.url}/files/A/1/${page}.bmp`)).blob();
          await read(1);
          // Unannounced requests with no pause between them are a copy, for which nothing is read ahead.
          const announce = (page) =>
            fetch(`${own.url}/api/ahead`, { method: "POST", body: JSON.stringify({ path: `A/1/${page}.bmp` }) });
          await announce(1);
          await tab.goto(`${own.url}/perf`);
          for (let page = 2; page <= 24; page++) {
            await becomes(async () => (await own.get("/api/status")).readers[0]?.leadPages > 0, true);
            await announce(page);
            await read(page);
            if (page % 12 > 0) continue;
            await tab.locator("#verdict", { hasText: `of ${page} page loads` }).waitFor();
            await tab.getByRole("heading", { name: "The storage is slow, but read-ahead hides it" }).waitFor();
            assert.match(await tab.locator("#finding ul").textContent(), /^Readers wait only for the first pages/);
          }
        }),
      ),
    ));

  it("says that failures are over, and when they were", () => {
    const books = makeLibrary({ "A/1": 6 });
    fs.writeFileSync(`${books}/A/2.cbz`, "no archive at all");
    return withDaemon(books, [], (own) =>
      chromium.withTab({ locale: "en-GB", timezoneId: "UTC" }, async (tab) => {
        const read = (path) => fetch(`${own.url}/files/A/${path}`).then((reply) => reply.blob());
        for (let page = 1; page <= 6; page++) await read(`2.cbz/${page}.jpg`);
        await tab.goto(`${own.url}/perf`);
        await tab.locator("#verdict.unwell", { hasText: "Pages are failing" }).waitFor();

        for (let page = 1; page <= 6; page++) await read(`1/${page}.bmp`);
        const verdict = tab.locator("#verdict.mixed", { hasText: "Pages failed for a while" });
        await verdict.waitFor();
        const times = Object.values((await own.get("/api/why")).over).map((t) => new Date(t).toJSON().slice(11, 19));
        await verdict.getByText(new RegExp(`That is over: it happened (at|from ${times[0]} to) ${times[1]}`)).waitFor();
        assert.equal(await tab.locator("#problems").isVisible(), false);
      }),
    );
  });

  it("says that the daemon was restarted, however quickly, and keeps its last verdict", () => {
    const books = makeLibrary({ "A/1": 1 });
    return withDaemon(books, [], (own) =>
      chromium.withTab({}, async (tab) => {
        for (let page = 2; page <= 6; page++) await (await fetch(`${own.url}/files/A/1/${page}.bmp`)).blob();
        await tab.goto(`${own.url}/perf`);
        await tab.getByRole("heading", { name: "Pages are failing" }).waitFor();
        assert.equal(await tab.locator("#restart").isVisible(), false);

        // The panel sees neither the daemon's absence nor a shorter uptime.
        const { uptimeS } = await own.get("/api/status");
        const setHidden = (hidden) =>
          tab.evaluate((value) => Object.defineProperty(document, "hidden", { value, configurable: true }), hidden);
        await setHidden(true);
        await own.stop();
        await own.start(books);
        await becomes(async () => (await own.get("/api/status")).uptimeS > uptimeS + 1, true);
        await setHidden(false);
        await tab.getByRole("status").getByText(/was restarted at .*Pages are failing/).waitFor();
        await tab.locator("#verdict", { hasText: /Since pagewarmd started at .*No verdict yet/ }).waitFor();
      }),
    );
  });

  it("tells a second user that someone else is reading, and not what", () => {
    const users = `${scratch()}/users`;
    for (const user of ["ana", "ben"]) {
      run("pagewarm", ["user", "add", user, "--users", users, "--password-env", "PASSWORD"], { PASSWORD: "a secret!" });
    }
    const as = (user) => ({ Authorization: `Basic ${btoa(`${user}:a secret!`)}` });
    return withDaemon(makeLibrary({ "Hers/1": 9 }), ["--users", users], (own) =>
      chromium.withTab({ extraHTTPHeaders: as("ben") }, async (tab) => {
        await tab.goto(`${own.url}/perf`);
        await tab.getByText("Nobody is reading.").waitFor();
        const body = JSON.stringify({ path: "Hers/1" });
        await fetch(`${own.url}/api/ahead`, { method: "POST", headers: as("ana"), body });
        await fetch(`${own.url}/api/deck/Hers/1`, { method: "PUT", headers: as("ana") });
        await tab.locator("#readers").getByText("1 other reader, not shown to you.").waitFor();
        await tab.locator("#deck").getByText("1 other place, not shown to you.").waitFor();
        assert.doesNotMatch(await tab.locator("main").innerText(), /Nobody is reading|Nothing is on deck|Hers|ana\b/);
        await tab.getByRole("heading", { name: "None of your places will start at once" }).waitFor();
      }),
    );
  });

  it("keeps selected text selected, and goes on with the rest", () =>
    chromium.withTab({}, async (tab) => {
      let hits = 0;
      await alter(tab, daemon, "/api/status", ({ totals }) => ({
        totals: { ...totals, hits: ++hits },
        connections: hits,
      }));
      await tab.goto(`${daemon.url}/perf`);
      const connections = async () => Number(/(\d+) connection/.exec(await tab.locator("#summary").textContent())[1]);
      for (const part of ["#verdict h3", "#totals small", "#process-plots h2"]) {
        await tab.locator(part).first().waitFor();
        const text = await tab.evaluate((query) => {
          getSelection().selectAllChildren(document.querySelector(query));
          return String(getSelection());
        }, part);
        const later = hits + 2;
        await becomes(async () => (await connections()) >= later, true);
        assert.ok(text);
        assert.equal(await tab.evaluate(() => String(getSelection())), text);
      }
      await tab.locator("#totals:not(.behind)").waitFor();
    }));

  it("records nothing while the measure points are off", () =>
    withDaemon(library, [], (own) =>
      chromium.withTab({}, async (tab) => {
        await tab.goto(`${own.url}/perf`);
        await tab.getByRole("button", { name: "Off" }).click();
        await tab.getByText("Measure points are off.").waitFor();
        await (await fetch(`${own.url}/files/Private Series/1/1.bmp`)).blob();
        await tab.locator("#verdict", { hasText: "1 page load" }).waitFor();
        const { hotspots } = await own.get("/api/profiler/hotspots");
        assert.deepEqual(hotspots.filter(({ name }) => name === "page"), []);
        assert.equal(await tab.locator("#hotspots tr").count(), 0);
      }),
    ));

  it("opens with a slash after its address, under a path prefix too", () =>
    withServer(underPrefix("/comics", daemon.url), (proxy) =>
      chromium.withTab({}, async (tab) => {
        for (const home of [daemon.url, `${proxy}/comics`]) {
          await tab.goto(`${home}/perf/`);
          await tab.locator("#verdict").waitFor();
          assert.equal(tab.url(), `${home}/perf`);
        }
      }),
    ));

  it("shows no saving where none was measured", () =>
    chromium.withTab({}, async (tab) => {
      await alter(tab, daemon, "/api/status", ({ totals }) => ({
        totals: { ...totals, hits: 8, misses: 0, savedMs: 0 },
      }));
      await tab.goto(`${daemon.url}/perf`);
      await tab.getByText("100% of 8 pages").waitFor();
      assert.equal(await tab.getByText("spared").count(), 0);
    }));

  it("notices a daemon that hangs or has gone, and that it is back", () =>
    inPanel(async (tab) => {
      const notice = tab.getByText("pagewarmd does not answer");
      await tab.locator("#verdict").waitFor();
      await daemon.whilePaused(() => notice.waitFor());
      await notice.waitFor({ state: "hidden" });
      await daemon.stop();
      await notice.waitFor();
      await tab.getByRole("switch").click();
      await tab.locator("#refusal", { hasText: "cannot reach the server" }).waitFor();
      await daemon.start(library, "--no-auth");
      await notice.waitFor({ state: "hidden" });
      assert.equal(await tab.getByText("cannot reach the server").count(), 0);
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
