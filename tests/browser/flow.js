import assert from "node:assert/strict";
import { after, before, it } from "node:test";
import { PHONE } from "./support/chromium.js";
import { makeLibrary, writeChapter, writeStrips } from "./support/library.js";
import { Daemon } from "./support/programs.js";
import { isAt, leave, link, pagesOnScreen, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

/** Where a strip's picture is, once it has come. */
const boxOf = (tab, strip) => tab.locator(`.ready img[alt='Page ${strip}']`).boundingBox();

/** Waits until so many percent of a strip are above the screen. */
const isDown = (tab, strip, percent) =>
  becomes(() => boxOf(tab, strip).then(({ y, height }) => Math.round((-100 * y) / height) + 0), percent);

/** Scrolls, and resolves once the page has heard of it. */
const scroll = (tab, pixels) =>
  tab.evaluate(
    (top) => new Promise((resolve) => (addEventListener("scroll", () => resolve(), { once: true }), scrollBy({ top }))),
    pixels,
  );

async function scrollInto(tab, strip, percent) {
  const { y, height } = await boxOf(tab, strip);
  await scroll(tab, y + (height * percent) / 100);
}

export function flowTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Flow/2": 2 });
  writeChapter(`${library}/Flow/1`, 40, { wide: [29] });
  for (const series of ["Panel", "Last", "Leaving", "Slow", "Skip"]) writeStrips(`${library}/${series}/1`, 4);
  before(() => daemon.start(library));
  after(() => daemon.stop());

  const flowing = (chapter, page, options, use) =>
    chromium.withTab(options, async (tab) => {
      await tab.goto(`${daemon.url}/#/${chapter}?page=${page}`);
      await shows(tab, page);
      await press(tab, "3", page);
      await use(tab);
    });

  it("loads what is near, holds its place, and goes on into the next chapter", () =>
    flowing("Flow/1", 30, {}, async (tab) => {
      const asked = () => tab.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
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

  it("keeps the panel through a reload, Back, turning the phone, and resuming", () =>
    flowing("Panel/1", 2, PHONE, async (tab) => {
      await scrollInto(tab, 2, 70);
      await becomes(() => tab.evaluate(() => Math.round(100 * history.state.offset)), 70);
      await tab.reload();
      await isDown(tab, 2, 70);
      await leave(tab);
      await tab.goBack();
      await isDown(tab, 2, 70);
      await tab.setViewportSize({ width: 720, height: 390 });
      await becomes(async () => (await boxOf(tab, 2)).width, 720);
      await isDown(tab, 2, 70);
      await leave(tab);
      await tab.getByText("1, page 2 of 4").click();
      await isDown(tab, 2, 70);
    }));

  it("counts a chapter as read at the foot of its last strip, not at the top", () =>
    flowing("Last/1", 3, {}, async (tab) => {
      await scrollInto(tab, 4, 1);
      await leave(tab);
      await link(tab, "1 4 / 4").click();
      await isDown(tab, 4, 1);
      await scrollInto(tab, 4, 100);
      await scroll(tab, -3000);
      await leave(tab);
      await link(tab, "1 Read").waitFor();
    }));

  it("saves the way back from an end that was jumped to", () =>
    flowing("Skip/1", 1, {}, async (tab) => {
      await press(tab, "End", 4);
      await scrollInto(tab, 4, 100);
      await scrollInto(tab, 4, -50);
      await leave(tab);
      await link(tab, "1 3 / 4").waitFor();
    }));

  it("is left by Esc or Back in the middle of a scroll", () =>
    flowing("Leaving/1", 1, {}, async (tab) => {
      const ways = [() => tab.keyboard.press("Escape"), () => tab.evaluate(() => history.back())];
      await leave(tab);
      for (let round = 0; round < 12; round++) {
        await tab.locator(".rows a").click();
        await tab.locator(".slot.ready").first().waitFor();
        const from = await tab.evaluate(() => scrollY);
        await tab.keyboard.press("Space");
        await tab.waitForFunction((y) => scrollY > y, from);
        await ways[round % 2]();
        await tab.getByRole("searchbox").waitFor();
        await isAt(tab, "#/Leaving");
      }
    }));

  it("moves nothing on screen when a slow page above it comes", () =>
    flowing("Slow/1", 3, {}, async (tab) => {
      const held = [];
      await tab.route(/Slow\/1\/[12]\.bmp$/, (route) => held.push(route));
      await tab.reload();
      await isDown(tab, 3, 0);

      for (const [slow, pixels] of [[2, -500], [1, -7000]]) {
        await scroll(tab, pixels);
        const below = tab.locator(".slot").nth(slow);
        const { y } = await below.boundingBox();
        await becomes(() => held.some((route) => route.request().url().endsWith(`/${slow}.bmp`)), true);
        await held.findLast((route) => route.request().url().endsWith(`/${slow}.bmp`)).continue();
        await boxOf(tab, slow);
        assert.ok(Math.abs((await below.boundingBox()).y - y) < 1, `page ${slow}`);
      }
    }));
}
