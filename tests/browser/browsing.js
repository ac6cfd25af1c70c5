import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { PHONE } from "./support/chromium.js";
import { bitmap, makeLibrary, writeArchive, writeChapter } from "./support/library.js";
import { Daemon } from "./support/programs.js";
import { isAt, leave, link, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

const MARKUP = `<img src=x onerror="document.title='ran'"> 100% #1?&'\\`;
const LONG = "[A Long Group Name] A Long Series Name - Chapter";
const LONGEST = `${"That Time the Title of a Series Went On and On, ".repeat(3)}to Its End`;
/** Titles that could pass for a chapter, a volume or a shelf of the folder above. */
const DEEP = ["Artist/Tide Table", "Press/1984/Chapter 1", "Press/Tide Imprint/Artist/Tide Mill/Vol. 1/Chapter 1"];
const FILE_TYPES = ["mov", "AVI", "wmv", "ts", "epub", "wma", "bin", "mp4", "mkv", "webm", "mp3", "flac", "pdf", "txt"];

function awkwardLibrary() {
  const library = makeLibrary({ "Éclair/Chapter 2": 3, "Éclair/Chapter 10": 3, [`Odd/${MARKUP}`]: 2 });
  writeChapter(Buffer.from(`${library}/Odd/caf\xe9`, "latin1"), 2);
  fs.writeFileSync(`${library}/Odd/broken.cbz`, "not an archive");
  fs.writeFileSync(`${library}/Odd/page.html`, "<title>inert</title><script>localStorage.ran = 1</script>");
  fs.writeFileSync(`${library}/Éclair/cover.png`, bitmap());
  for (const number of [11, 12]) writeChapter(`${library}/Long/${LONG} ${number} (2020) (Digital)`, 3);
  for (const title of DEEP) writeChapter(`${library}/${title}`, 1);
  writeChapter(`${library}/${LONGEST}/1`, 1);
  fs.mkdirSync(`${library}/Films`);
  for (const [number, type] of FILE_TYPES.entries()) fs.writeFileSync(`${library}/Films/${number}.${type}`, "content");
  writeChapter(`${library}/Mixed/Part 1`, 1);
  fs.writeFileSync(`${library}/Mixed/Part 2.epub`, "content");
  writeChapter(`${library}/Publisher/Blue Hour/Chapter 1`, 1);
  writeArchive(`${library}/A One-Shot.cbt`, ["1.bmp", "2.bmp"]);
  for (const [name, pages] of [["1", 1], ["3", 3], ["3/sketches", 2]]) writeChapter(`${library}/Gap/${name}`, pages);
  fs.writeFileSync(`${library}/Gap/2.cbz`, "not an archive");
  fs.mkdirSync(`${library}/Many`);
  for (let number = 1; number <= 10_000; number++) fs.writeFileSync(`${library}/Many/Issue ${number}.cbz`, "");
  return library;
}

export function browsingTests(chromium) {
  const daemon = new Daemon();
  const library = awkwardLibrary();
  before(() => daemon.start(library));
  after(() => daemon.stop());
  const rows = (tab) => tab.locator(".rows .name").allTextContents();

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

  it("offers the chapter after one that does not open", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Gap/1?page=1`);
      await shows(tab, 1);
      await tab.keyboard.press("Space");
      await tab.getByText("Cannot open 2").waitFor();
      await link(tab, "Next chapter").click();
      await isAt(tab, "#/Gap/3?page=1");
      await shows(tab, 1);
    }));

  it("reads a chapter that has a subfolder, and leads into that", () =>
    chromium.withTab(PHONE, async (tab) => {
      await tab.goto(`${daemon.url}/#/Gap`);
      await link(tab, "3").tap();
      await tab.getByText("1 / 3").waitFor();
      await link(tab, "sketches").tap();
      await tab.getByText("1 / 2").waitFor();
      await shows(tab, 1);
    }));

  it("tries a chapter that did not open again on R", () =>
    chromium.withTab({}, async (tab) => {
      fs.writeFileSync(`${library}/Odd/late.cbt`, "still downloading");
      await tab.goto(`${daemon.url}/#/Odd/late.cbt`);
      await tab.getByText("Cannot open late").waitFor();
      writeArchive(`${library}/Odd/late.cbt`, ["1.bmp"]);
      await press(tab, "r", 1);
    }));

  it("finds a series further down", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(daemon.url);
      await tab.getByRole("searchbox").fill("blue");
      await link(tab, "Blue Hour").click();
      await isAt(tab, "#/Publisher/Blue%20Hour");
    }));

  it("finds a title of any kind below an artist or a publisher, and shows where it is", () =>
    chromium.withTab({}, async (tab) => {
      const finds = async (typed, ...found) => {
        await tab.getByRole("searchbox").fill(typed);
        const shown = (links) => links.map((each) => each.innerText.split(/\n+/).slice(0, 2).join(" in "));
        await becomes(() => tab.locator(":is(.shelf, .rows) a").evaluateAll(shown), found);
      };
      await tab.goto(daemon.url);
      const mill = "Tide Mill in Press / Tide Imprint / Artist";
      await finds("tide", "Tide Table in Artist", mill, "Tide Imprint in Press");
      await finds("press mill", mill);
      await finds("1984", "1984 in Press");
      await finds("chapter 1");
      await finds("table", "Tide Table in Artist");
      await press(tab, "Enter", 1);

      await tab.goto(`${daemon.url}/#/Press`);
      await finds("mill", "Tide Mill in Tide Imprint / Artist");
    }));

  it("does not pass off a search that is pending, failed or partial as one that found nothing", () =>
    chromium.withTab({}, async (tab) => {
      const held = [];
      const answer = async (how) => {
        await tab.getByText("looking further down").waitFor();
        await becomes(() => held.length, 1);
        await how(held.pop());
      };
      await tab.route(/series=1/, (route) => held.push(route));
      await tab.goto(daemon.url);
      await tab.getByRole("searchbox").fill("blue");
      await answer((route) => route.abort());
      await tab.getByRole("alert").getByText("were not searched: cannot reach the server").waitFor();

      await tab.getByRole("button", { name: "Try again" }).click();
      await answer((route) => route.fulfill({ json: { entries: [], complete: false } }));
      await tab.getByRole("alert").getByText("have not been scanned").waitFor();

      await tab.getByRole("button", { name: "Try again" }).click();
      await answer((route) => route.continue());
      await link(tab, "Blue Hour").waitFor();
      assert.equal(await tab.getByRole("alert").count(), 0);
    }));

  it("says of each file that the browser would download, and of no other, that it is a download", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Films`);
      const other = await tab.context().newPage();
      for (const [number, type] of FILE_TYPES.entries()) {
        const row = await tab.locator(`.rows a[title='${number}.${type}']`).innerText();
        const opening = other.goto(`${daemon.url}/files/Films/${number}.${type}`, { waitUntil: "commit" });
        const downloads = await opening.then(() => false, ({ message }) => message.includes("Download is starting"));
        assert.equal(row.includes("Download"), downloads, type);
      }
      const [download] = await Promise.all([tab.waitForEvent("download"), tab.getByText("0.mov").click()]);
      assert.equal(download.suggestedFilename(), "0.mov");

      await tab.goto(`${daemon.url}/#/Mixed/Part%201`);
      await shows(tab, 1);
      await tab.keyboard.press("Space");
      await link(tab, "Download the next chapter").waitFor();
    }));

  for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
    it(`shows all of a series' long title on a ${screen}: on its cover and in the top bar`, () =>
      chromium.withTab(options, async (tab) => {
        const fits = (box) => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight;
        await tab.goto(daemon.url);
        assert.ok(await tab.locator(".cover", { hasText: LONGEST }).evaluate(fits));
        assert.ok(await tab.locator(".shelf").evaluate(fits));
        await link(tab, LONGEST).click();
        await link(tab, "1").click();
        assert.ok(await tab.locator("#series", { hasText: LONGEST }).evaluate(fits));
      }));
  }

  it("stands a one-shot on the shelf, with how far it has been read", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(daemon.url);
      await tab.locator(".shelf").getByText("A One-Shot").click();
      await shows(tab, 1);
      await press(tab, "Space", 2);
      await leave(tab);
      await tab.locator(".shelf a", { hasText: "A One-Shot" }).getByText("Read").waitFor();
    }));

  it("shows all of a long name on a phone: in the list, the top bar and the card", () =>
    chromium.withTab(PHONE, async (tab) => {
      const showsWhole = async (within) => {
        const name = tab.locator(within).getByText(`${LONG} 12 (2020) (Digital)`);
        const fits = (text) => text.scrollWidth <= text.clientWidth && text.getBoundingClientRect().right <= innerWidth;
        assert.ok(await name.evaluate(fits), within);
        return name;
      };
      await tab.goto(`${daemon.url}/#/Long`);
      await (await showsWhole(".rows")).tap();
      await shows(tab, 1);
      await showsWhole(".bar.top");
      await press(tab, "Space", 2);
      await leave(tab);
      await showsWhole(".recent");
    }));

  it("offers no form where nobody signs in", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/signin#/Long`);
      await tab.getByRole("heading", { name: "Long" }).waitFor();
    }));

  it("never runs a library file as a page of its own", () =>
    chromium.withTab({}, async (tab) => {
      // Being offered as a download is as good as being shown inert.
      await tab.goto(`${daemon.url}/files/Odd/page.html`).catch((thrown) => assert.match(thrown.message, /Download/));
      await tab.goto(daemon.url);
      assert.equal(await tab.evaluate(() => localStorage.ran), undefined);
    }));
}
