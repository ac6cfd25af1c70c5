// Every browser test, in one process and one Chromium:  npm test
// PAGEWARM_BUILD names the build folder (default: build), and CHROMIUM the browser.
import { after, before, describe, it } from "node:test";
import { browsingTests } from "./browsing.js";
import { flowTests } from "./flow.js";
import { pairTests } from "./pairs.js";
import { panelTests } from "./panel.js";
import { placeTests } from "./places.js";
import { readingTests } from "./reading.js";
import { signInTests } from "./signin.js";
import { Chromium, findChromium } from "./support/chromium.js";
import { unless } from "./support/waiting.js";
import { timingTests } from "./timing.js";
import { tonightTests } from "./tonight.js";

const program = findChromium();
const missing = "no Chromium on PATH: install it, or set CHROMIUM";

if (program) {
  describe("in Chromium", () => {
    const chromium = new Chromium(program);
    before(() => chromium.start());
    after(() => chromium.stop());

    describe("browsing", () => browsingTests(chromium));
    describe("reading", () => readingTests(chromium));
    describe("book mode's pairs", () => pairTests(chromium));
    describe("flow mode", () => flowTests(chromium));
    describe("saved pages", () => placeTests(chromium));
    describe("sign-in", () => signInTests(chromium));
    describe("perf.js", () => timingTests(chromium));
    describe("the panel", () => panelTests(chromium));
    describe("the panel's first screen", () => tonightTests(chromium));
  });
} else {
  it("in Chromium", (test) => unless(test, false, missing));
}
