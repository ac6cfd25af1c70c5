import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { LAN_HOST } from "./support/chromium.js";
import { makeLibrary } from "./support/library.js";
import { Daemon, run } from "./support/programs.js";
import { becomes } from "./support/waiting.js";

export function panelTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Private Series/1": 12 });
  before(() => daemon.start(library, "--no-auth"));
  after(() => daemon.stop());

  const isRecording = async () => (await daemon.get("/api/profiler/state")).recording;

  /** The daemon records while the panel is open, and leaves nothing running afterwards. */
  async function inPanel(use) {
    await chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url.replace("127.0.0.1", LAN_HOST)}/perf`);
      await becomes(isRecording, true);
      await use(tab);
    });
    await becomes(isRecording, false);
  }

  async function readSomePages() {
    const body = JSON.stringify({ path: "Private Series/1" });
    await fetch(`${daemon.url}/api/ahead`, { method: "POST", body });
    await becomes(async () => (await daemon.get("/api/status")).readers[0]?.leadPages > 0, true);
    for (const page of [1, 2, 3]) await (await fetch(`${daemon.url}/files/Private Series/1/${page}.bmp`)).blob();
  }

  it("shows plots, readers and hotspots, and resets them", () =>
    inPanel(async (tab) => {
      await readSomePages();
      for (const title of ["Page time", "Hit rate", "Loop lag", "Memory"]) {
        await tab.locator("figure", { hasText: title }).locator("path.line-0").waitFor({ state: "attached" });
      }
      await tab.getByRole("row", { name: /Private Series\/1 3 \/ 12 9 pages/ }).waitFor();
      const spot = (await daemon.get("/api/profiler/hotspots")).hotspots.find(({ category }) => category === "warm");
      const row = tab.getByRole("cell", { name: `warm ${spot.name}`, exact: true });
      await row.waitFor();

      await tab.getByRole("button", { name: "Reset" }).click();
      await row.waitFor({ state: "detached" });
      await becomes(() => tab.locator("figure", { hasText: "Page time" }).locator("path").count(), 0);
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
      run("pagewarm", ["profile", "mark", "Private note"], { DATA: daemon.data });
      await readSomePages();
      await tab.getByRole("cell", { name: /^request/ }).first().waitFor();
      await tab.locator("figure", { hasText: "Page time" }).locator("path.line-0").waitFor({ state: "attached" });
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
}
