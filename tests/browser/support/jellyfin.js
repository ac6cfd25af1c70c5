// As much of Jellyfin's API as says what its users can resume, and what they are playing.
import fs from "node:fs";
import { posix } from "node:path";
import { scratch } from "./library.js";
import { withServer } from "./programs.js";

const TICKS_PER_SECOND = 1e7;

const itemOf = ([path, seconds]) => ({
  Id: path,
  Type: "Movie",
  Path: posix.resolve("/media", path),
  UserData: { PlaybackPositionTicks: seconds * TICKS_PER_SECOND, LastPlayedDate: new Date().toJSON() },
});

function answer({ resume, playing = {} }, { pathname, searchParams }) {
  if (pathname === "/Users") return Object.keys(resume).map((name) => ({ Id: name, Name: name }));
  if (pathname === "/Sessions") {
    return Object.entries(playing).map(([UserId, title]) => ({
      UserId,
      NowPlayingItem: itemOf(title),
      PlayState: { PositionTicks: title[1] * TICKS_PER_SECOND },
    }));
  }
  const titles = pathname === "/UserItems/Resume" ? resume[searchParams.get("userId")] : [];
  return { Items: titles.map(itemOf), TotalRecordCount: titles.length };
}

/**
 * Runs `use` with the daemon's flags for a server that answers from `state`, which may change meanwhile. A title is a
 * path and a second. By user, `resume` has a list of titles and `playing` has one. `status` makes it fail.
 */
export function withJellyfin(state, use) {
  const keyFile = `${scratch()}/key`;
  fs.writeFileSync(keyFile, "0123abcd");
  const handler = (request, reply) =>
    reply
      .writeHead(state.status ?? 200, { "Content-Type": "application/json" })
      .end(JSON.stringify(answer(state, new URL(request.url, "http://127.0.0.1"))));
  return withServer(handler, (url) => use(["--jellyfin-url", url, "--jellyfin-key-file", keyFile]));
}
