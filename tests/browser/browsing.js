import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { bitmap, makeLibrary, writeChapter } from "./support/library.js";
import { Daemon } from "./support/programs.js";
import { isAt, link, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

const MARKUP = `<img src=x onerror="document.title='ran'"> 100% #1?&'\\`;

function awkwardLibrary() {
  const library = makeLibrary({ "Éclair/Chapter 2": 3, "Éclair/Chapter 10": 3, [`Odd/${MARKUP}`]: 2 });
  writeChapter(Buffer.from(`${library}/Odd/caf\xe9`, "latin1"), 2);
  fs.writeFileSync(`${library}/Odd/broken.cbz`, "not an archive");
  fs.writeFileSync(`${library}/Odd/page.html`, "<title>inert</title><script>localStorage.ran = 1</script>");
  fs.writeFileSync(`${library}/Éclair/cover.png`, bitmap());
  fs.mkdirSync(`${library}/Many`);
  for (let number = 1; number <= 10_000; number++) fs.writeFileSync(`${library}/Many/Issue ${number}.cbz`, "");
  return library;
}

export function browsingTests(chromium) {
  const daemon = new Daemon();
  before(() => daemon.start(awkwardLibrary()));
  after(() => daemon.stop());
  const rows = (tab) => tab.locator(".rows .clipped").allTextContents();

  it("goes from the library to a page and back by keyboard alone", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(daemon.url);
      await link(tab, "Many").waitFor();
      await tab.keyboard.type("/ECLA\n");
      await becomes(() => rows(tab), ["Chapter 2", "Chapter 10"]);
      await becomes(() => tab.locator(".heading img").evaluate((cover) => cover.naturalWidth), 100);
      for (const key of ["/", "Tab", "Tab"]) await tab.keyboard.press(key);
      await press(tab, "Enter", 1);
      await press(tab, "Space", 2);
      await isAt(tab, "#/%C3%89clair/Chapter%2010?page=2");

      await tab.keyboard.press("Escape");
      await becomes(() => tab.locator(":focus").textContent(), "Chapter 102 / 3");
    }));

  it("draws only a part of ten thousand entries, and filters all of them", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Many`);
      await tab.getByText("10,000 items").waitFor();
      const drawn = (await rows(tab)).length;
      assert.ok(drawn < 500, `${drawn} rows`);
      await tab.keyboard.press("End");
      await tab.getByText(`Issue ${drawn + 1}`, { exact: true }).waitFor();

      await tab.getByRole("searchbox").fill("9999 issue");
      await becomes(() => rows(tab), ["Issue 9999"]);
      await link(tab, "Library").click();
      await link(tab, "Odd").waitFor();
      await tab.goBack();
      await becomes(() => rows(tab), ["Issue 9999"]);
    }));

  it("keeps names as text, and reads chapters whatever their bytes", () =>
    chromium.withTab({}, async (tab) => {
      for (const name of [MARKUP, "caf\uFFFD"]) {
        await tab.goto(`${daemon.url}/#/Odd`);
        await tab.locator(".rows").getByText(name).click();
        await shows(tab, 1);
        await press(tab, "ArrowRight", 2);
        await tab.reload();
        await shows(tab, 2);
        assert.equal(await tab.title(), `${name} · Odd · pagewarm`);
      }
    }));

  it("says why a chapter does not open", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Odd/broken.cbz`);
      await tab.getByRole("alert").getByText((await daemon.get("/api/list/Odd/broken.cbz")).error).waitFor();
      await link(tab, "Back to Odd").click();
      await isAt(tab, "#/Odd");
    }));

  it("never runs a library file as a page of its own", () =>
    chromium.withTab({}, async (tab) => {
      // Being offered as a download is as good as being shown inert.
      await tab.goto(`${daemon.url}/files/Odd/page.html`).catch((thrown) => assert.match(thrown.message, /Download/));
      await tab.goto(daemon.url);
      assert.equal(await tab.evaluate(() => localStorage.ran), undefined);
    }));
}
