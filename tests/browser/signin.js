import assert from "node:assert/strict";
import { after, before, it } from "node:test";
import { LAN_HOST, PHONE } from "./support/chromium.js";
import { makeLibrary, scratch } from "./support/library.js";
import { Daemon, run, underPrefix, withServer } from "./support/programs.js";
import { isAt, leave, link, press, shows } from "./support/reader.js";
import { becomes } from "./support/waiting.js";

async function signIn(tab, user, password) {
  await tab.getByLabel("Name", { exact: true }).fill(user);
  await tab.getByLabel("Password").fill(password);
  await tab.getByRole("button", { name: "Sign in" }).click();
}

export function signInTests(chromium) {
  const daemon = new Daemon();
  before(() => {
    const users = `${scratch()}/users`;
    for (const user of ["ana", "ben"]) {
      const args = ["user", "add", user, "--users", users, "--password-env", "PASSWORD"];
      run("pagewarm", args, { PASSWORD: `${user}'s pässword` });
    }
    return daemon.start(makeLibrary({ "A/1": 9, "A/2": 9, "Diary/1": 9 }), "--users", users, "--trace");
  });
  after(() => daemon.stop());

  it("works under a path prefix: a bookmark, a wrong password, each user's own page, and sign-out", () =>
    withServer(underPrefix("/comics", daemon.url), (proxy) =>
      chromium.withTab({}, async (tab) => {
        const home = `${proxy.replace("127.0.0.1", LAN_HOST)}/comics/`;
        const strays = [];
        tab.on("request", (request) => request.url().startsWith("blob:") || strays.push(request.url()));

        await tab.goto(`${home}#/A/1?page=3`);
        await signIn(tab, "ana", "wrong");
        await tab.getByRole("alert").getByText(/password/).waitFor();
        await signIn(tab, "ana", "ana's pässword");
        await shows(tab, 3);
        assert.equal(await tab.evaluate(() => document.cookie), "");
        await press(tab, "ArrowRight", 4);
        await daemon.traced({ e: "res", user: "ana", path: "/files/A/1/4.bmp" });

        await tab.keyboard.press("Escape");
        await tab.getByText("page 4 of 9").waitFor();
        await tab.getByRole("button", { name: "Sign out" }).click();
        await signIn(tab, "ben", "ben's pässword");
        await link(tab, "A").click();
        await link(tab, "1").click();
        await shows(tab, 1);

        await tab.goto(`${home}perf`);
        await tab.locator("#readers").getByText("A/1").first().waitFor();
        assert.deepEqual(strays.filter((url) => !url.startsWith(home)), []);
      }),
    ));

  /** Over plain HTTP on a LAN, where a browser offers a site the least help. */
  const asAna = (options, address, use) =>
    chromium.withTab(options, async (tab) => {
      const home = daemon.url.replace("127.0.0.1", LAN_HOST);
      await tab.goto(`${home}/${address}`);
      await signIn(tab, "ana", "ana's pässword");
      await tab.locator("#user", { hasText: "ana" }).waitFor({ state: "attached" });
      await use(tab, home);
    });
  const asksToSignIn = (tab) => tab.getByLabel("Password").waitFor();

  it("shows who is signed in, on a phone too", () =>
    asAna(PHONE, "", async (tab) => {
      const showsWhole = (name) => name.clientWidth > 0 && name.scrollWidth <= name.clientWidth;
      assert.ok(await tab.locator("#user").evaluate(showsWhole));
      assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    }));

  it("saves nothing from one user's tab into the next user's account", () =>
    asAna({}, "#/A/2?page=4", async (anas, home) => {
      await shows(anas, 4);
      // Without the form, which would tell the other tabs.
      const bens = await anas.context().newPage();
      await bens.goto(`${home}/signin`);
      const form = { user: "ben", password: "ben's pässword" };
      await bens.evaluate((typed) => fetch("signin", { method: "POST", body: new URLSearchParams(typed) }), form);

      await anas.keyboard.press("Space");
      await anas.locator("#user", { hasText: "ben" }).waitFor();
      await bens.goto(`${home}/#/A/2`);
      await shows(bens, 1);
    }));

  it("turns to a page that was loaded ahead without asking for it again", () =>
    asAna({}, "#/A/1?page=1", async (tab) => {
      const loads = (page) => tab.evaluate((name) => performance.getEntriesByName(name).length, page);
      await becomes(() => loads(new URL("/files/A/1/5.bmp", tab.url()).href), 1);
      await tab.route("**/files/**", () => {});
      for (const page of [2, 3]) await press(tab, "Space", page);
    }));

  it("leaves nothing that was read in the browser: not by Back, by address, in the cache or in another tab", () =>
    asAna({}, "#/A/1?page=8", async (tab, home) => {
      await shows(tab, 8);
      const other = await tab.context().newPage();
      await other.goto(`${home}/#/A/1?page=8`);
      await shows(other, 8);
      const viewed = ["/files/A/1/1.bmp", "/api/list/A", "/api/saved/", "/#/A/1?page=2"];
      for (const route of viewed) await tab.goto(home + route);
      await shows(tab, 2);
      await leave(tab);
      await tab.getByRole("button", { name: "Sign out" }).click();
      await asksToSignIn(tab);
      await asksToSignIn(other);

      for (const route of ["/files/A/1/8.bmp", ...viewed.slice(0, -1)]) {
        const options = { cache: "force-cache", headers: { "X-Requested-With": "fetch" } };
        const status = await tab.evaluate(async (call) => (await fetch(...call)).status, [route, options]);
        assert.equal(status, 401, route);
      }
      for (let steps = 1; steps <= viewed.length; steps++) {
        await tab.locator("form").evaluate((form) => ((form.hidden = true), setTimeout(() => history.back())));
        await asksToSignIn(tab);
      }
    }));

  const signOut = async (tab) => {
    await tab.getByRole("button", { name: "Sign out" }).click();
    await asksToSignIn(tab);
  };
  async function showsLibraryTo(tab, user) {
    await tab.locator("#user", { hasText: user }).waitFor();
    await tab.getByRole("heading", { name: "Library" }).waitFor();
    assert.doesNotMatch(tab.url() + (await tab.title()), /Diary/);
  }
  const savedNumber = async (user, chapter) => {
    const headers = { Authorization: `Basic ${Buffer.from(`${user}:${user}'s pässword`).toString("base64")}` };
    return (await (await fetch(`${daemon.url}/api/progress/${chapter}`, { headers })).json()).number;
  };

  /** With the pages around it loaded, so that no request is left to find that the session has ended. */
  async function restsAtPageFive(tab) {
    await shows(tab, 5);
    const loads = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/files/")).length;
    await becomes(() => tab.evaluate(loads), 6);
  }

  /** The ways in which a tab that is in mid-chapter comes to show the form. */
  const interruptions = {
    "a sign-out in another tab": async (tab, home) => {
      const other = await tab.context().newPage();
      await other.goto(home);
      await signOut(other);
    },
    "a request after the session has ended": async (tab) => {
      await tab.context().clearCookies();
      await tab.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    },
    "a reload after the session has ended": async (tab) => {
      await tab.context().clearCookies();
      await tab.reload();
    },
  };
  for (const [way, interrupt] of Object.entries(interruptions)) {
    it(`takes only the same user back to a page after ${way}`, () =>
      asAna({}, "#/Diary/1?page=5", async (tab, home) => {
        const comesToForm = async () => {
          await restsAtPageFive(tab);
          await interrupt(tab, home);
          await asksToSignIn(tab);
          await isAt(tab, "");
          await tab.reload();
        };
        await comesToForm();
        await signIn(tab, "ana", "ana's pässword");
        await comesToForm();
        await signIn(tab, "ben", "ben's pässword");
        await showsLibraryTo(tab, "ben");
      }));
  }

  it("takes the next user to none of the last one's pages or searches by Back", () =>
    asAna({}, "#/Diary", async (tab, home) => {
      await tab.getByRole("searchbox").fill("1");
      await link(tab, "1").click();
      await shows(tab, 1);
      await link(tab, "Back to the folder").click();
      await tab.getByRole("searchbox").waitFor();
      await tab.goto(`${home}/healthz`);
      await tab.goto(home);
      await signOut(tab);
      await signIn(tab, "ben", "ben's pässword");
      await showsLibraryTo(tab, "ben");

      await tab.goBack();
      for (let entries = 3; entries > 0; entries--) {
        await tab.evaluate(() => (document.querySelector("h1")?.remove(), setTimeout(() => history.back())));
        await showsLibraryTo(tab, "ben");
        assert.equal(await tab.getByRole("searchbox").inputValue(), "");
      }
    }));

  it("takes nobody to an earlier user's page by Back and then the form", () =>
    asAna({}, "#/Diary/1?page=5", async (tab) => {
      await shows(tab, 5);
      await leave(tab);
      await signOut(tab);
      await signIn(tab, "ben", "ben's pässword");
      await signOut(tab);
      await tab.locator("form").evaluate((form) => ((form.hidden = true), setTimeout(() => history.back())));
      await signIn(tab, "ben", "ben's pässword");
      await showsLibraryTo(tab, "ben");
    }));

  it("clears the last user's tabs when the next signs in, and still follows the next one's bookmark", () =>
    asAna({}, "#/Diary/1?page=5", async (anas, home) => {
      await restsAtPageFive(anas);
      await anas.context().clearCookies();
      const bens = await anas.context().newPage();
      await bens.goto(`${home}/#/A/2?page=3`);
      await signIn(bens, "ben", "ben's pässword");
      await shows(bens, 3);
      await showsLibraryTo(anas, "ben");
    }));

  it("keeps layouts and unsent saves for their own user, and then leaves no name in the browser's storage", () =>
    asAna({}, "#/Diary/1?page=1", async (tab, home) => {
      const switchTo = async (user) => {
        await leave(tab);
        await signOut(tab);
        await tab.unrouteAll();
        await signIn(tab, user, `${user}'s pässword`);
        await showsLibraryTo(tab, user);
        await tab.goto(`${home}/#/Diary/1`);
      };
      await shows(tab, 1);
      await tab.route("**/api/progress/**", (route) => route.abort());
      await press(tab, "2", 1);
      await press(tab, "Space", 2, 3);

      await switchTo("ben");
      await shows(tab, 1);
      await press(tab, "Space", 2);
      await press(tab, "Space", 3);
      await switchTo("ana");
      await shows(tab, 2, 3);
      assert.deepEqual([await savedNumber("ana", "Diary/1"), await savedNumber("ben", "Diary/1")], [2, 3]);
      assert.doesNotMatch(await tab.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage })), /Diary/);
    }));

  it("returns to the panel, and to the page at which a session ended", () =>
    chromium.withTab({}, async (tab) => {
      await tab.goto(`${daemon.url}/perf`);
      await signIn(tab, "ana", "ana's pässword");
      await link(tab, "Library").click();
      await link(tab, "A").waitFor();

      await tab.context().clearCookies();
      await tab.goto(`${daemon.url}/#/A/1?page=7`);
      await signIn(tab, "ana", "ana's pässword");
      await shows(tab, 7);
    }));
}
