import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { makeLibrary, writeChapter } from "./support/library.js";
import { Daemon } from "./support/programs.js";
import { isAt, leave, link, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

/** Noise, so that the file is far longer than its head. Runs in the browser. */
async function noisyPicture([width, height, type]) {
  const canvas = new OffscreenCanvas(width, height);
  const pixels = Uint8ClampedArray.from({ length: 4 * width * height }, () => 256 * Math.random());
  canvas.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return new Uint8Array(await (await canvas.convertToBlob({ type, quality: 1 })).arrayBuffer());
}

export function pairTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "Start/1": 1, "Back/2": 2, "Shift/2": 4 });
  // Read straight through, these go 1, 2–3, 4, 5–6, 7–8 and so on.
  for (const series of ["Address", "Slider", "Back", "Quick", "Slow", "Resume", "Shift", "Damaged"]) {
    writeChapter(`${library}/${series}/1`, 20, { wide: [4] });
  }
  writeChapter(`${library}/Several/1`, 24, { wide: [1, 4, 7, 8, 12] });
  before(() => daemon.start(library));
  after(() => daemon.stop());

  /** In a browser that has chosen book mode, and has seen no page of the chapter. */
  const inBookMode = (use) =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/#/Start/1`);
      await shows(tab, 1);
      await press(tab, "2", 1);
      await leave(tab);
      await use(tab, (address) => tab.goto(`${daemon.url}/#/${address}`));
    });

  /** Holds requests back until the function that it gives is called. */
  async function hold(tab, pattern) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await tab.route(pattern, (route) => released.then(() => route.continue()));
    return release;
  }

  it("are those of reading straight through, by the address, the slider and End", () =>
    inBookMode(async (tab, open) => {
      await open("Address/1?page=13");
      await shows(tab, 13, 14);
      for (const pages of [[11, 12], [9, 10], [7, 8], [5, 6], [4], [2, 3]]) await press(tab, "ArrowLeft", ...pages);

      await open("Slider/1");
      await shows(tab, 1);
      await tab.getByRole("slider").fill("14");
      await shows(tab, 13, 14);

      await open("Several/1?page=11");
      await shows(tab, 11);
      await press(tab, "End", 23, 24);
      await tab.getByRole("slider").fill("6");
      await shows(tab, 5, 6);
    }));

  it("are the same when a chapter is turned back into", () =>
    inBookMode(async (tab, open) => {
      await open("Back/2");
      await shows(tab, 1);
      for (const pages of [[19, 20], [17, 18]]) await press(tab, "ArrowLeft", ...pages);
    }));

  it("are the same, turn for turn, when the turns outrun the pages", () =>
    inBookMode(async (tab, open) => {
      const release = await hold(tab, /Quick\/1\/([2-9]|\d\d)\.bmp/);
      await open("Quick/1");
      await shows(tab, 1);
      // Stopped, so that a busy machine cannot make the reader give up waiting for the pairs.
      await tab.clock.install();
      await tab.clock.pauseAt(Date.now() + 60_000);
      for (let turn = 0; turn < 7; turn++) await tab.keyboard.press("Space");
      release();
      await shows(tab, 13, 14);
    }));

  it("keep no page waiting while those before it are measured, and skip none", () =>
    inBookMode(async (tab, open) => {
      const release = await hold(tab, /Slow\/1\/4\.bmp/);
      await open("Slow/1?page=13");
      await shows(tab, 13);
      await isAt(tab, "#/Slow/1?page=13");
      await press(tab, "Space", 14);
      release();
      await shows(tab, 13, 14);
      await press(tab, "Space", 15, 16);
    }));

  it("cost only the heads of the pages since the last wide one, and nothing on resuming elsewhere", async () => {
    const asked = [];
    const note = (request) => {
      const [, page] = /Resume\/1\/(\d+)\.bmp/.exec(request.url()) ?? [];
      const { range, "x-read-ahead": readAhead } = request.headers();
      if (Number(page) < 12) asked.push({ page: Number(page), isHead: Boolean(range) && readAhead === "0" });
    };
    await inBookMode(async (tab, open) => {
      tab.on("request", note);
      await open("Resume/1?page=13");
      await shows(tab, 13, 14);
      await press(tab, "Space", 15, 16);
      await leave(tab);
    });
    assert.ok(asked.length >= 8 && asked.every(({ isHead }) => isHead), JSON.stringify(asked));

    asked.length = 0;
    await inBookMode(async (tab, open) => {
      tab.on("request", note);
      await open("Resume/1");
      await shows(tab, 15, 16);
    });
    assert.deepEqual(asked, []);
  });

  for (const format of ["jpeg", "png", "webp"]) {
    it(`follow a wide page in ${format}`, () =>
      inBookMode(async (tab, open) => {
        const chapter = `Formats/${format}`;
        writeChapter(`${library}/${chapter}`, 14);
        fs.rmSync(`${library}/${chapter}/4.bmp`);
        const picture = await tab.evaluate(noisyPicture, [400, 300, `image/${format}`]);
        fs.writeFileSync(`${library}/${chapter}/4.${format}`, picture);
        await open(`${chapter}?page=13`);
        await shows(tab, 13, 14);
      }));
  }

  it("count a damaged page as a narrow one", () =>
    inBookMode(async (tab, open) => {
      fs.writeFileSync(`${library}/Damaged/1/7.bmp`, "not a picture");
      await open("Damaged/1?page=13");
      await shows(tab, 13, 14);
    }));

  it("shift after a wide page, and leave those before it and in the next chapter as they were", () =>
    inBookMode(async (tab, open) => {
      const button = tab.getByRole("button", { name: "Shift the pairs" });
      const isPressed = (pressed) => becomes(() => button.getAttribute("aria-pressed"), String(pressed));
      await open("Shift/1?page=9");
      await shows(tab, 9, 10);
      await button.click();
      await shows(tab, 8, 9);
      await tab.reload();
      await shows(tab, 8, 9);
      await isPressed(true);
      for (const pages of [[6, 7], [5], [4], [2, 3]]) await press(tab, "ArrowLeft", ...pages);
      await isPressed(false);

      await leave(tab);
      await link(tab, "2").click();
      await shows(tab, 1);
      await press(tab, "Space", 2, 3);
      await open("Shift/1?page=9");
      await shows(tab, 8, 9);
      await press(tab, "s", 7, 8);
    }));
}
