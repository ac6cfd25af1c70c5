import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { PHONE } from "./support/chromium.js";
import { withJellyfin } from "./support/jellyfin.js";
import { makeLibrary, writeFilms } from "./support/library.js";
import { alter, tooWide } from "./support/panel.js";
import { Daemon, run, withDaemon } from "./support/programs.js";
import { becomes, eventually } from "./support/waiting.js";

export function tonightTests(chromium) {
  const daemon = new Daemon();
  const library = makeLibrary({ "A/1": 3 });
  const films = Array.from({ length: 12 }, (_, index) => `Films/Film ${index}/Film ${index}.mkv`);
  before(() => {
    writeFilms(library, films);
    return daemon.start(library);
  });
  after(() => daemon.stop());

  const headline = (tab, text) => becomes(() => tab.locator("#outlook h3").textContent(), text);
  const texts = (tab, query) => tab.locator(query).allTextContents();
  const people = (tab) => texts(tab, "#people :is(strong, span)");
  const mood = (tab) => tab.locator("#tonight").getAttribute("class");

  const besideJellyfin = (state, flags, use) =>
    withJellyfin(state, (serverFlags) =>
      withDaemon(library, [...serverFlags, ...flags], (own) =>
        chromium.withTab({}, async (tab) => {
          await tab.goto(`${own.url}/perf`);
          await use(tab, own);
        }),
      ),
    );

  const held = {
    ...{ chapter: "A/1", page: 2, percent: null, seconds: null, exact: true, source: "jellyfin", reason: "resume" },
    ...{ viewer: null, bytes: 1 << 20, held: 1 << 20, idleS: 60, problem: null },
  };

  /** Runs `use` on a phone that is shown the daemon's status with these changes. */
  const withStatus = (change, use) =>
    chromium.withTab(PHONE, async (tab) => {
      await alter(tab, daemon, "/api/status", change);
      await tab.goto(`${daemon.url}/perf`);
      await tab.locator("#tonight").waitFor();
      await use(tab);
    });

  it("says whose titles start at once, as `pagewarm deck` does, and counts shared bytes once", () => {
    const resume = { ana: [[films[0], 65], [films[1], 30]], "<b>ben": [[films[0], 65]] };
    return besideJellyfin({ resume }, [], async (tab, own) => {
      await headline(tab, "All 3 places will start at once");
      assert.equal(await mood(tab), "card well");
      assert.deepEqual(await people(tab), ["<b>ben", "1 of 1 ready", "ana", "2 of 2 ready"]);
      await tab.getByRole("row", { name: /Film 0.mkv jellyfin: to resume for <b>ben 1:05/ }).waitFor();

      const { deck, readAhead } = await own.get("/api/status");
      assert.ok(readAhead.deckHeldBytes < deck.reduce((sum, place) => sum + place.held, 0));
      const megabytes = (text) => Math.round(Number(/([\d.]+) MB held, of/.exec(text)[1]));
      const printed = run("pagewarm", ["deck"], { DATA: own.data });
      await becomes(async () => megabytes(await tab.locator("#outlook").textContent()), megabytes(printed));
    });
  });

  it("does not count a title that is being played as one that will wait", () =>
    besideJellyfin({ resume: { ana: [[films[0], 9]], ben: [] }, playing: { ben: [films[1], 9] } }, [], async (tab) => {
      await tab.locator("#outlook", { hasText: "1 title being played will be held when stopped." }).waitFor();
      await headline(tab, "The one place on deck will start at once");
      assert.equal(await mood(tab), "card well");
    }));

  it("says what did not fit, and how much memory would hold it", () =>
    besideJellyfin({ resume: { ana: films.map((film) => [film, 65]) } }, ["--deck-mb", "8"], async (tab, own) => {
      await eventually(async () => {
        const { deck, readAhead } = await own.get("/api/status");
        assert.ok(deck.length > 0 && readAhead.deckLeftOut > 0);
        assert.equal(await tab.locator("#outlook h3").textContent(), `${deck.length} of 12 places will start at once`);
        const wanted = Math.round(readAhead.deckWantedBytes / 2 ** 20);
        const [room] = await texts(tab, "#obstacles li");
        assert.match(room, new RegExp(`^${readAhead.deckLeftOut} places did not fit. About ${wanted} MB would hold`));
        assert.deepEqual(await texts(tab, "#people .lacking span"), [`${deck.length} of 12 ready`]);
      });
      assert.equal(await mood(tab), "card mixed");
    }));

  it("says how much memory would hold what was added by hand", () =>
    withDaemon(library, ["--deck-mb", "4"], (own) =>
      chromium.withTab({}, async (tab) => {
        for (const film of films.slice(0, 4)) run("pagewarm", ["deck", "add", film, "--at", "65"], { DATA: own.data });
        await tab.goto(`${own.url}/perf`);
        await tab.locator("#obstacles").getByText(/^Not every place fits. About [\d.]+ MB would hold/).waitFor();
        const fitting = (await own.get("/api/status")).deck.filter((place) => place.held > 0).length;
        await headline(tab, `${fitting} of 4 places will start at once`);
      }),
    ));

  it("names a server whose paths are not found, or that fails, and a file that cannot be held", () => {
    fs.writeFileSync(`${library}/Films/Film 0/Damaged.mkv`, "no film at all");
    const state = { resume: { ana: [[films[0], 65], ["Films/Film 0/Damaged.mkv", 5], ["/other/Gone.mkv", 5]] } };
    return besideJellyfin(state, [], async (tab, own) => {
      const obstacle = (hasText) => tab.locator("#obstacles li", { hasText }).waitFor();
      await obstacle(/^jellyfin lists 1 file that was not found in the library, such as \/other\/Gone.*PATH_MAP/);
      await obstacle(/^Films\/Film 0\/Damaged.mkv: .*it is damaged/);
      await headline(tab, "1 of 2 places will start at once");
      state.status = 401;
      await obstacle(await eventually(async () => (await own.get("/api/status")).servers[0].problem ?? assert.fail()));
      await headline(tab, "1 of 2 places will start at once");
    });
  });

  it("promises nothing of an empty deck, or of one that is off", async () => {
    for (const [flags, text] of [[[], "Nothing is on deck yet"], [["--deck-mb", "0"], "The deck is off"]]) {
      await withDaemon(library, flags, (own) =>
        chromium.withTab({}, async (tab) => {
          await tab.goto(`${own.url}/perf`);
          await headline(tab, text);
          assert.match(await tab.locator("#record").textContent(), /^No start on sleeping disks has been seen/);
          assert.equal(await tab.locator("#tonight.well").count(), 0);
        }),
      );
    }
  });

  it("promises no place that waits for its disk, whatever is held for it, and says how starts have gone", () => {
    const problem = "it is fetched when its disk is next awake";
    const unread = { ...held, chapter: films[0], page: 40, bytes: 0, held: 0 };
    const deck = [{ ...held, exact: false }, { ...held, chapter: "B/1", problem }, { ...unread, problem }];
    const totals = { since: 12 * 3600_000, hits: 0, misses: 0, starts: 1400, startsWaited: 3, wakeUpsHidden: 0 };
    return withStatus(() => ({ deck, totals: { ...totals, wakeUpsCaused: 1 } }), async (tab) => {
      await headline(tab, "1 of 3 places will start at once");
      await tab.locator("#outlook", { hasText: "One position is an estimate." }).waitFor();
      assert.deepEqual(await texts(tab, "#obstacles li"), [`B/1 and 1 more: ${problem}`]);
      assert.deepEqual(await texts(tab, "#deck td:nth-child(2)"), ["about page 2", "page 2", "partway"]);
      const record = await tab.locator("#record").textContent();
      assert.match(record, /^1,400 starts on sleeping disks since .*1970, of which 3 waited .* disks 1 time\.$/);
    });
  });

  it("promises no start while a mount cannot hold, does not help players or does not answer", async () => {
    const faults = [
      [{ holds: false }, /^\/mnt\/nas \(cifs\) cannot hold anything/],
      [{ advice: "/mnt/nas (cifs) keeps nothing", holds: false }, /^\/mnt\/nas \(cifs\) keeps nothing$/],
      [{ health: "stuck" }, /^\/mnt\/nas does not answer/],
    ];
    for (const [fault, expected] of faults) {
      const storage = [{ point: "/mnt/nas", type: "cifs", health: "ok", advice: null, holds: true, ...fault }];
      await withStatus(() => ({ deck: [held, held], storage }), async (tab) => {
        await headline(tab, "All 2 places are held in memory");
        assert.match(await tab.locator("#obstacles li").textContent(), expected);
        assert.equal(await mood(tab), "card mixed");
      });
    }
  });

  it("keeps 2,000 places of 50 users to a phone's first screen, and finds any of them", () => {
    const deck = Array.from({ length: 2000 }, (_, index) => ({
      ...held,
      chapter: `Series ${index}/${"A_Long_Name".repeat(4)}.cbz`,
      viewer: `user ${index % 50}`,
      ...(index % 50 === 37 && { held: 0, problem: `problem ${index}` }),
    }));
    const room = { deckLeftOut: 300, deckWantedBytes: 3 * 2 ** 30, deckBudgetBytes: 2 ** 31 };
    const leftOut = [{ ...held, viewer: "user 9", held: 0, problem: "the deck is full" }];
    return withStatus(({ readAhead }) => ({ deck, leftOut, readAhead: { ...readAhead, ...room } }), async (tab) => {
      await headline(tab, "1,960 of 2,300 places will start at once");
      assert.equal((await texts(tab, "#obstacles li")).at(-1), "37 places with other problems: see On deck, below.");
      // Whose the other 299 are is not known, so nobody has a total.
      const first = ["user 37", "0 ready", "user 9", "40 ready", "user 0", "40 ready"];
      assert.deepEqual((await people(tab)).slice(0, 6), first);
      assert.equal(await tab.locator(".people .well").count(), 0);
      assert.ok((await tab.locator("#people li").first().boundingBox()).y < PHONE.viewport.height - 40);
      assert.ok((await tab.locator("main *").count()) < 800);

      await tab.getByText("44 more users").click();
      await tab.locator("#other-people").getByText("user 49").waitFor();
      await tab.getByRole("searchbox").fill("series 1999/");
      await becomes(() => texts(tab, "#deck td small"), ["jellyfin: to resume for user 49"]);
      assert.deepEqual(await tooWide(tab), []);
    });
  });
}
