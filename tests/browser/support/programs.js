// The programs under test, and the scenery around them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "./library.js";
import { PATIENCE_MS, becomes, eventually } from "./waiting.js";

const build = path.resolve(fileURLToPath(new URL("../../..", import.meta.url)), process.env.PAGEWARM_BUILD ?? "build");

/** So that the developer's own settings, such as LIBRARY, do not reach the programs. */
const environment = { PATH: process.env.PATH };

/** Gives its output, and throws unless it succeeds. */
export function run(program, args, variables = {}) {
  const options = { env: { ...environment, ...variables }, stdio: "pipe", timeout: PATIENCE_MS };
  return execFileSync(path.join(build, "bin", program), args, options).toString();
}

/** pagewarmd on a free loopback port, which it takes again if it is started again. */
export class Daemon {
  data = scratch();
  url = "";
  #log = "";
  #process;

  async start(library, ...flags) {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const args = ["--library", library, "--data", this.data, "--listen", address, ...flags];
    this.#log = "";
    this.#process = spawn(path.join(build, "bin/pagewarmd"), args, { env: environment, stdio: ["ignore", 1, "pipe"] });
    await once(this.#process, "spawn");
    this.#process.stderr.on("data", (text) => (this.#log += text));
    this.url = await this.loggedUrl("listening on");
    await becomes(async () => (await fetch(`${this.url}/readyz`)).status, 200);
    return this;
  }

  async stop() {
    if (!this.#process?.pid) return;
    const earlier = `it had already ended, with ${this.#process.signalCode ?? this.#process.exitCode}`;
    const ended = this.#process.kill() ? await once(this.#process, "exit") : earlier;
    this.#process = undefined;
    assert.deepEqual(ended, [0, null], this.#log);
  }

  /** Runs `use` while the daemon is frozen. */
  async whilePaused(use) {
    this.#process.kill("SIGSTOP");
    try {
      await use();
    } finally {
      this.#process.kill("SIGCONT");
    }
  }

  loggedUrl(before) {
    const pattern = new RegExp(`${before} (http://\\S+)\\s`);
    return eventually(() => pattern.exec(this.#log)?.[1] ?? assert.fail(`no "${before}" in:\n${this.#log}`));
  }

  async get(route) {
    return (await fetch(this.url + route)).json();
  }

  /** Saves a page as another device would. */
  async save(chapter, page) {
    const reply = await fetch(`${this.url}/api/progress/${chapter}`, { method: "PUT", body: JSON.stringify({ page }) });
    assert.equal(reply.status, 204);
  }

  /** Without the header, asking would count as another device that resumes there. */
  async savedNumber(chapter) {
    const reply = await fetch(`${this.url}/api/progress/${chapter}`, { headers: { "X-Read-Ahead": "0" } });
    return (await reply.json()).number;
  }

  /** The trace's whole lines so far that have these fields. */
  events(fields) {
    const folder = path.join(this.data, "perf");
    return fs
      .readdirSync(folder)
      .filter((name) => name.endsWith(".jsonl"))
      .flatMap((name) => fs.readFileSync(path.join(folder, name), "utf8").split("\n").slice(0, -1))
      .map((line) => JSON.parse(line))
      .filter((event) => Object.entries(fields).every(([name, value]) => event[name] === value));
  }

  /** Waits for `count` such lines, and gives the last. */
  traced(fields, count = 1) {
    return eventually(() => this.events(fields)[count - 1] ?? assert.fail(`too few of ${JSON.stringify(fields)}`));
  }
}

/** Runs `use` with a daemon of its own. */
export async function withDaemon(library, flags, use) {
  const daemon = new Daemon();
  try {
    await use(await daemon.start(library, ...flags));
  } finally {
    await daemon.stop();
  }
}

/** Runs `use` with the address of a web server on loopback. */
export async function withServer(handler, use) {
  const server = http.createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** A handler that serves `url` under `prefix`, and nothing outside it, as a reverse proxy does. */
export const underPrefix = (prefix, url) => (request, reply) => {
  if (!request.url.startsWith(`${prefix}/`)) return reply.writeHead(404).end();
  const { method, headers } = request;
  const forwarded = http.request(url + request.url.slice(prefix.length), { method, headers }, (answer) =>
    answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(forwarded.on("error", () => reply.destroy()));
};

export function canMount() {
  try {
    fs.closeSync(fs.openSync("/dev/fuse", "r+"));
    execFileSync("fusermount3", ["--version"]);
    return true;
  } catch {
    return false;
  }
}

/** Runs `use` with a view of `source` in which each file's first read takes `seekMs`. */
export async function withSlowNas(source, seekMs, use) {
  const mountpoint = scratch();
  const args = [source, mountpoint, path.join(scratch(), "log"), String(seekMs)];
  // It stays behind as a daemon, so a pipe from it would never end.
  execFileSync(path.join(build, "test-bin/slownas"), args, { stdio: "ignore" });
  try {
    await use(mountpoint);
  } finally {
    execFileSync("fusermount3", ["-uz", mountpoint]);
  }
}
