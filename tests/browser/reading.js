import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { PHONE } from "./support/chromium.js";
import { bitmap, makeLibrary, png, writeArchive, writeChapter } from "./support/library.js";
import { Daemon, withDaemon } from "./support/programs.js";
import { isAt, leave, link, press, shows, swipe } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

export function readingTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Page/1": 3, "Page/2": 2, "Phone/1": 5, "Resume/1": 9, "Faulty/1": 3 });
  writeChapter(`${library}/Book/1`, 8, { wide: [5] });
  writeChapter(`${library}/Spreads/1`, 16, { wide: [4] });
  for (const chapter of ["Manga/Vol. 1/1", "Manga/Vol. 2/2", "Webtoon/1", "Western/1", "Half/1"]) {
    writeChapter(`${library}/${chapter}`, 4);
  }
  writeChapter(`${library}/Changed/1`, 12);
  before(() => daemon.start(library));
  after(() => daemon.stop());

  const reading = (address, options, use) =>
    chromium.withTab(options, async (tab) => {
      await tab.goto(`${daemon.url}/#/${address}`);
      await shows(tab, Number(/page=(\d+)/.exec(address)?.[1] ?? 1));
      await use(tab);
    });

  it("page mode turns through a chapter, into the next, and back", () =>
    reading("Page/1", {}, async (tab) => {
      await press(tab, "ArrowRight", 2);
      await press(tab, "PageDown", 3);
      await press(tab, "Space", 1);
      await isAt(tab, "#/Page/2?page=1");
      await press(tab, "ArrowLeft", 3);
      await isAt(tab, "#/Page/1?page=3");

      await tab.goBack();
      await shows(tab, 1);
      await press(tab, "End", 2);
      await tab.keyboard.press("ArrowRight");
      await tab.getByText("That was the last chapter.").waitFor();
      await press(tab, "ArrowLeft", 2);
    }));

  it("book mode pairs pages, leaves the cover and spreads alone, and reads either way", () =>
    reading("Book/1", {}, async (tab) => {
      await tab.getByRole("button", { name: "Book" }).click();
      for (const pages of [[2, 3], [4], [5], [6, 7], [8]]) await press(tab, "Space", ...pages);

      await tab.keyboard.press("m");
      await tab.getByRole("button", { name: "Left to right" }).click();
      for (const pages of [[7, 6], [5], [4], [3, 2]]) await press(tab, "ArrowRight", ...pages);
      await press(tab, "s", 2, 1);
      await press(tab, "ArrowLeft", 4, 3);
      await tab.reload();
      await shows(tab, 4, 3);
    }));

  it("book mode keeps its pairs after a wide page: on a reload, by the slider, and on another device", async () => {
    await reading("Spreads/1", {}, async (tab) => {
      await press(tab, "2", 1);
      for (const pages of [[2, 3], [4], [5, 6], [7, 8], [9, 10], [11, 12]]) await press(tab, "Space", ...pages);
      await tab.reload();
      await shows(tab, 11, 12);
      await tab.getByRole("slider").fill("7");
      await shows(tab, 7, 8);
      await tab.getByRole("slider").fill("12");
      await shows(tab, 11, 12);
      await leave(tab);
    });
    await chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Spreads/1`);
      await shows(tab, 11);
      await press(tab, "2", 11, 12);
      await press(tab, "Space", 13, 14);
    });
  });

  it("keeps each series' layout, through its volumes and whatever is chosen elsewhere", () =>
    reading("Western/1", {}, async (tab) => {
      const layoutOf = async (chapter) => {
        await leave(tab);
        await tab.goto(`${daemon.url}/#/${chapter}?page=1`);
        await shows(tab, 1);
        return tab.locator("#modes [aria-pressed=true], #direction").allTextContents();
      };
      await layoutOf("Manga/Vol.%201/1");
      for (const key of ["2", "d"]) await tab.keyboard.press(key);
      await layoutOf("Webtoon/1");
      await tab.keyboard.press("3");
      assert.deepEqual(await layoutOf("Manga/Vol.%202/2"), ["Book", "Right to left"]);
      assert.deepEqual(await layoutOf("Western/1"), ["Page", "Left to right"]);
      assert.equal((await layoutOf("Webtoon/1"))[0], "Flow");
    }));

  it("keeps the layouts that an earlier version remembered", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/healthz`);
      const layouts = [{ folder: "Webtoon", mode: "flow" }, { folder: "Western", mode: "book", rightToLeft: true }];
      await tab.evaluate((text) => localStorage.setItem("pagewarm.layouts", text), JSON.stringify(layouts));
      await tab.goto(`${daemon.url}/#/Western/1?page=2`);
      await shows(tab, 3, 2);
    }));

  it("turns back across volumes, and never into another series", () =>
    reading("Manga/Vol.%202/2?page=1", {}, async (tab) => {
      await press(tab, "ArrowLeft", 4);
      await isAt(tab, "#/Manga/Vol.%201/1?page=4");
      await press(tab, "Home", 1);
      await tab.keyboard.press("ArrowLeft");
      await tab.getByText("This is the first chapter.").waitFor();
    }));

  it("leaves all of the first page clear of the bars on a phone", () =>
    reading("Western/1?page=1", PHONE, async (tab) => {
      const [top, page, bottom] = await Promise.all(
        [".bar.top", "#stage img", ".bar.bottom"].map((part) => tab.locator(part).boundingBox()),
      );
      assert.ok(top.y + top.height <= page.y && page.y + page.height <= bottom.y, JSON.stringify([top, page, bottom]));
    }));

  it("takes taps and swipes on a phone", () =>
    reading("Phone/1", PHONE, async (tab) => {
      await tab.touchscreen.tap(360, 400);
      await shows(tab, 2);
      await swipe(tab, 300, 100);
      await shows(tab, 3);
      await swipe(tab, 100, 300);
      await shows(tab, 2);

      await tab.touchscreen.tap(195, 400);
      await tab.getByRole("button", { name: "Left to right" }).tap();
      await tab.touchscreen.tap(30, 400);
      await shows(tab, 3);
      assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    }));

  it("resumes on another device, and asks for the saved page first", async () => {
    await reading("Resume/1?page=5", {}, async (tab) => {
      await press(tab, "ArrowRight", 6);
      await tab.goto("about:blank");
      await becomes(async () => (await daemon.get("/api/progress/Resume/1")).page, "6.bmp");
    });
    await chromium.withTab({}, async (tab) => {
      const asked = [];
      tab.on("request", (request) => request.url().includes("/files/") && asked.push(request.url()));
      await tab.goto(daemon.url);
      await tab.getByRole("link", { name: "Resume 1, page 6 of 9" }).click();
      await shows(tab, 6);
      assert.equal(asked[0], `${daemon.url}/files/Resume/1/6.bmp`);

      fs.renameSync(`${library}/Resume/1`, `${library}/Resume/Renamed`);
      await tab.goBack();
      await link(tab, "Resume").waitFor();
      assert.equal(await tab.getByText("page 6 of 9").count(), 0);
    });
  });

  it("reads on while saved pages are unavailable, and says why", () =>
    withDaemon(library, [], (other) =>
      chromium.withTab({}, async (tab) => {
        await other.get("/api/saved/");
        fs.writeFileSync(`${other.data}/progress.db`, "x".repeat(9000));
        await tab.goto(`${other.url}/#/Page/1`);
        await shows(tab, 1);
        await tab.locator("#toast", { hasText: "saved pages are unavailable" }).waitFor();
        await press(tab, "ArrowRight", 2);
      }),
    ));

  it("finds the page again in an archive that was repaired with other names", () => {
    const names = (prefix) => Array.from({ length: 9 }, (_, index) => `${prefix}${index + 1}.bmp`);
    writeArchive(`${library}/Faulty/2.cbt`, names(""));
    return reading("Faulty/2.cbt", {}, async (tab) => {
      writeArchive(`${library}/Faulty/2.cbt`, names("page "));
      await tab.getByRole("slider").fill("7");
      await tab.getByRole("button", { name: "Try again" }).click();
      await shows(tab, 7);
      await tab.getByText("This chapter has changed: its pages have other names.").waitFor();
    });
  });

  it("says that a chapter has changed when its pages are renumbered, and stays at the same picture", () =>
    reading("Changed/1", {}, async (tab) => {
      const says = (how) => becomes(() => tab.locator("#toast").textContent(), `This chapter has changed: ${how}.`);
      fs.rmSync(`${library}/Changed/1/9.bmp`);
      await tab.getByRole("slider").fill("9");
      await tab.getByRole("button", { name: "Try again" }).click();
      await says("it had 12 pages, and now has 11");
      await shows(tab, 9);

      fs.rmSync(`${library}/Changed/1/2.bmp`);
      await tab.reload();
      await says("it had 11 pages, and now has 10");
      await shows(tab, 8);
    }));

  it("shows all of a page that was half written, once it is whole", () => {
    const [file, whole] = [`${library}/Half/1/1.png`, png(100, 150)];
    fs.rmSync(`${library}/Half/1/1.bmp`);
    fs.writeFileSync(file, whole.subarray(0, whole.length / 2));
    return reading("Half/1", {}, async (tab) => {
      const hasFoot = () =>
        tab.locator("#stage img").evaluate((image) => {
          const canvas = new OffscreenCanvas(100, 150).getContext("2d");
          canvas.drawImage(image, 0, 0);
          return canvas.getImageData(50, 149, 1, 1).data[3] > 0;
        });
      assert.equal(await hasFoot(), false);
      fs.writeFileSync(file, whole);
      await tab.keyboard.press("r");
      await becomes(hasFoot, true);
    });
  });

  it("shows why a page failed, and tries it again", () => {
    fs.writeFileSync(`${library}/Faulty/1/2.bmp`, "not a picture");
    return reading("Faulty/1", {}, async (tab) => {
      await tab.keyboard.press("ArrowRight");
      await tab.getByRole("alert").getByText("the file is damaged").waitFor();

      fs.writeFileSync(`${library}/Faulty/1/2.bmp`, bitmap());
      await tab.getByRole("button", { name: "Try again" }).click();
      await shows(tab, 2);
    });
  });
}
