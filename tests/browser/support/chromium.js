import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS } from "./waiting.js";

/** Leads to 127.0.0.1, but unlike that address is no secure context: it stands for plain HTTP on a LAN. */
export const LAN_HOST = "nas.test";

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

export function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  return process.env.CHROMIUM || candidates.find(existsSync);
}

export class Chromium {
  #program;
  #browser;

  constructor(program) {
    this.#program = program;
  }

  async start() {
    const rules = `MAP ${LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
    const args = ["--disable-gpu", "--disable-quic", "--no-proxy-server", `--host-resolver-rules=${rules}`];
    const ignoreDefaultArgs = ["--disable-back-forward-cache"];
    this.#browser = await chromium.launch({ executablePath: this.#program, args, ignoreDefaultArgs });
  }

  stop() {
    return this.#browser?.close();
  }

  /** Runs `use` with a tab in a fresh profile. A script error, or a breach of the page's policy, fails it. */
  async withTab(options, use) {
    const context = await this.#browser.newContext({ viewport: { width: 900, height: 600 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("console", (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    try {
      await use(await context.newPage());
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  }
}
