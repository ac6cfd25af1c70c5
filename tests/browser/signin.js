import assert from "node:assert/strict";
import { after, before, it } from "node:test";
import { LAN_HOST } from "./support/chromium.js";
import { makeLibrary, scratch } from "./support/library.js";
import { Daemon, run, underPrefix, withServer } from "./support/programs.js";
import { link, press, shows } from "./support/reader.js";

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
    return daemon.start(makeLibrary({ "A/1": 9 }), "--users", users, "--trace");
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
