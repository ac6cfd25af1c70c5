import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { PHONE } from "./support/chromium.js";
import { bitmap, makeLibrary, writeChapter } from "./support/library.js";
import { Daemon, withDaemon } from "./support/programs.js";
import { isAt, link, pagesOnScreen, press, shows, swipe } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

export function readingTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Page/1": 3, "Page/2": 2, "Phone/1": 5, "Resume/1": 9, "Flow/2": 2, "Faulty/1": 3 });
  writeChapter(`${library}/Book/1`, 8, { wide: [5] });
  writeChapter(`${library}/Flow/1`, 40, { wide: [29] });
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

  it("flow mode loads what is near, holds its place, and goes on into the next chapter", () =>
    reading("Flow/1?page=30", {}, async (tab) => {
      const asked = () => tab.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
      await press(tab, "3", 30);
      // The page above is shorter than the room that was kept for it.
      await tab.locator(".ready img[alt='Page 29']").waitFor();
      assert.deepEqual(await pagesOnScreen(tab), [30]);

      await tab.mouse.move(450, 300);
      await tab.mouse.wheel(0, 1400);
      await isAt(tab, "#/Flow/1?page=31");
      await shows(tab, 31);
      assert.deepEqual((await asked()).filter((url) => /\/(1?\d|40)\.bmp$/.test(url)), []);

      await tab.mouse.wheel(0, 100_000);
      await isAt(tab, "#/Flow/1?page=40");
      await link(tab, "Next chapter").click();
      await isAt(tab, "#/Flow/2?page=1");
      await shows(tab, 1);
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

      fs.renameSync(`${library}/Resume`, `${library}/Renamed`);
      await tab.goBack();
      await link(tab, "Renamed").waitFor();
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
        assert.match(await tab.locator("#toast").textContent(), /saved pages are unavailable/);
        await press(tab, "ArrowRight", 2);
      }),
    ));

  it("shows why a page failed, and tries it again", () => {
    fs.writeFileSync(`${library}/Faulty/1/2.bmp`, "not a picture");
    return reading("Faulty/1", {}, async (tab) => {
      await tab.keyboard.press("ArrowRight");
      await tab.getByRole("alert").getByText("the file is damaged").waitFor();

      fs.rmSync(`${library}/Faulty/1/2.bmp`);
      await tab.keyboard.press("r");
      await tab.getByRole("alert").getByText((await daemon.get("/files/Faulty/1/2.bmp")).error).waitFor();

      fs.writeFileSync(`${library}/Faulty/1/2.bmp`, bitmap());
      await tab.getByRole("button", { name: "Try again" }).click();
      await shows(tab, 2);
    });
  });
}
