import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { makeLibrary, writeArchive, writeChapter } from "./support/library.js";
import { Daemon, withDaemon } from "./support/programs.js";
import { isAt, leave, link, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

export function placeTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Short/1": 1, "Short/2": 3 });
  for (const series of ["Back", "Old", "Done", "Slip", "Late", "Skip"]) {
    for (const chapter of [1, 2]) writeChapter(`${library}/${series}/${chapter}`, 6);
  }
  writeChapter(`${library}/Stop/1`, 20);
  const loose = ["Gull Post 1.cbt", "Low Water 2.cbt", "One-shots/Ebb.cbt", "One-shots/Flood.cbt"];
  fs.mkdirSync(`${library}/One-shots`);
  for (const name of loose) writeArchive(`${library}/${name}`, ["1.bmp", "2.bmp", "3.bmp"]);
  before(() => daemon.start(library));
  after(() => daemon.stop());

  const reading = (url, page, use) =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${url}?page=${page}`);
      await shows(tab, page);
      await use(tab);
    });
  const card = (tab) => tab.locator(".recent small").textContent();

  it("stay where they are through Back, and through turning into a chapter again", () =>
    reading(`${daemon.url}/#/Back/1`, 5, async (tab) => {
      for (const page of [6, 1, 2, 3, 4, 5]) await press(tab, "Space", page);
      await leave(tab);
      for (const page of [5, 6]) {
        await tab.goBack();
        await shows(tab, page);
      }
      await press(tab, "Space", 1);
      await leave(tab);
      assert.equal(await card(tab), "2, page 5 of 6");
      await link(tab, "1 Read").waitFor();
    }));

  it("are not taken back by an old tab that is reloaded, resized or laid out anew", () =>
    reading(`${daemon.url}/#/Old/1`, 1, async (tab) => {
      await press(tab, "Space", 2);
      await becomes(() => daemon.savedNumber("Old/1"), 2);
      await daemon.save("Old/1", "6.bmp");
      await tab.reload();
      await shows(tab, 2);
      await press(tab, "2", 2, 3);
      await press(tab, "3", 2);
      await tab.setViewportSize({ width: 700, height: 500 });
      await becomes(async () => (await tab.locator(".slot").first().boundingBox()).width <= 700, true);
      await leave(tab);
      assert.equal(await card(tab), "1, finished");
    }));

  it("keep a chapter read when it is opened and left, or looked back into", async () => {
    await daemon.save("Done/1", "6.bmp");
    await chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Done`);
      await link(tab, "1 Read").click();
      await shows(tab, 1);
      await leave(tab);
      await tab.getByText("1, finished").click();
      await shows(tab, 6);
      await press(tab, "ArrowLeft", 5);
      await leave(tab);
      assert.equal(await card(tab), "1, finished");
    });
  });

  const skips = {
    End: (tab) => press(tab, "End", 6),
    "the slider": (tab) => tab.getByRole("slider").fill("6").then(() => shows(tab, 6)),
    "End in book mode": (tab) => press(tab, "2", 1).then(() => press(tab, "End", 6)),
  };
  for (const [way, skip] of Object.entries(skips)) {
    it(`follow a reader who goes to the last page by ${way} and turns back`, () =>
      reading(`${daemon.url}/#/Skip/1`, 1, async (tab) => {
        await skip(tab);
        await becomes(() => daemon.savedNumber("Skip/1"), 6);
        for (const pages of way.includes("book") ? [[4, 5]] : [[5], [4]]) await press(tab, "ArrowLeft", ...pages);
        await leave(tab);
        assert.equal(await card(tab), "1, page 4 of 6");
      }));
  }

  it("are the page on screen and not one loaded ahead, whether the reader stops, leaves or closes the tab", () =>
    reading(`${daemon.url}/#/Stop/1`, 1, async (tab) => {
      const loadsAhead = tab.waitForResponse(/Stop\/1\/6\.bmp/);
      await press(tab, "Space", 2);
      await loadsAhead;
      await becomes(() => daemon.savedNumber("Stop/1"), 2);

      await press(tab, "Space", 3);
      await leave(tab);
      assert.equal(await daemon.savedNumber("Stop/1"), 3);

      await tab.goBack();
      await shows(tab, 3);
      await tab.keyboard.press("Space");
      await tab.close({ runBeforeUnload: true });
      await becomes(() => daemon.savedNumber("Stop/1"), 4);
    }));

  it("are where the deck holds the chapter, however many pages were loaded ahead", () =>
    withDaemon(library, [], (own) =>
      reading(`${own.url}/#/Stop/1`, 1, async (tab) => {
        const onDeck = async () =>
          (await own.get("/api/status")).deck.map(({ chapter, page, exact, held, problem }) =>
            [chapter, page, exact, held > 0, problem]);
        for (const [first, stop] of [[2, 5], [6, 7]]) {
          const loadsAhead = tab.waitForResponse(new RegExp(`Stop/1/${stop + 4}\\.bmp`));
          for (let page = first; page <= stop; page++) {
            await press(tab, "Space", page);
            await becomes(() => own.savedNumber("Stop/1"), page);
          }
          await loadsAhead;
          await becomes(onDeck, [["Stop/1", stop, true, true, null]]);
        }
        await press(tab, "ArrowLeft", 6);
        await leave(tab);
        await becomes(onDeck, [["Stop/1", 6, true, true, null]]);
      }),
    ));

  it("give each loose chapter that is begun a card of its own", () =>
    withDaemon(library, [], (own) =>
      chromium.withTab({}, async (tab) => {
        const cards = () => tab.locator(".recent .details").evaluateAll((all) => all.map((each) => each.innerText));
        for (const name of loose) {
          await tab.goto(`${own.url}/#/${name}`);
          await shows(tab, 1);
          await press(tab, "Space", 2);
          await leave(tab);
        }
        await link(tab, "Library").click();
        const oneShots = ["One-shots\nFlood, page 2 of 3", "One-shots\nEbb, page 2 of 3"];
        await becomes(cards, [...oneShots, "Low Water 2\npage 2 of 3", "Gull Post 1\npage 2 of 3"]);

        for (const name of loose.slice(0, 2)) await own.save(name, "3.bmp");
        await tab.reload();
        await becomes(cards, ["Low Water 2\nfinished", ...oneShots]);
      }),
    ));

  it("mark nothing as read when a chapter is turned back into by mistake", () =>
    reading(`${daemon.url}/#/Slip/2`, 1, async (tab) => {
      for (const page of [6, 5]) await press(tab, "ArrowLeft", page);
      await tab.reload();
      await shows(tab, 5);
      for (const page of [6, 1]) await press(tab, "ArrowRight", page);
      await leave(tab);
      assert.equal(await daemon.savedNumber("Slip/1"), null);
    }));

  it("count turning past a chapter of one page, and on into a new one", () =>
    reading(`${daemon.url}/#/Short/1`, 1, async (tab) => {
      await tab.keyboard.press("Space");
      await isAt(tab, "#/Short/2?page=1");
      await becomes(() => daemon.savedNumber("Short/2"), 1);
      await leave(tab);
      assert.equal(await card(tab), "2, page 1 of 3");
      await link(tab, "1 Read").waitFor();
    }));

  it("are sent again after a restart, by the same tab or by the next", () =>
    withDaemon(library, [], (own) =>
      reading(`${own.url}/#/Late/1`, 1, async (tab) => {
        const turnWhileAway = async () => {
          await own.stop();
          const failed = tab.waitForEvent("requestfailed", (request) => request.method() === "PUT");
          await tab.keyboard.press("Space");
          await failed;
        };
        await turnWhileAway();
        await own.start(library);
        await becomes(() => own.savedNumber("Late/1"), 2);

        await turnWhileAway();
        await tab.close();
        await own.start(library);
        await (await tab.context().newPage()).goto(own.url);
        await becomes(() => own.savedNumber("Late/1"), 3);
      }),
    ));

  it("that come late do not undo what another device has read since", () =>
    reading(`${daemon.url}/#/Late/2`, 1, async (tab) => {
      const held = [];
      await tab.route("**/api/progress/**", (route) =>
        route.request().method() === "PUT" ? held.push(route) : route.continue(),
      );
      await press(tab, "Space", 2);
      await becomes(() => held.length, 1);
      await daemon.save("Late/2", "5.bmp");
      await held[0].continue();
      await leave(tab);
      assert.equal(await card(tab), "2, page 5 of 6");
    }));
}
