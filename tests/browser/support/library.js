import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import zlib from "node:zlib";

const top = fs.mkdtempSync(path.join(os.tmpdir(), "pagewarm-browser-"));
process.on("exit", () => fs.rmSync(top, { recursive: true, force: true }));

/** A new folder, removed when the process ends. */
export const scratch = () => fs.mkdtempSync(top + path.sep);

/** A grey picture. The format has no compression, so its size on the wire is known: three bytes a pixel. */
export function bitmap(width = 100, height = 150) {
  const headerBytes = 54;
  const bytes = Buffer.alloc(headerBytes + Math.ceil((width * 3) / 4) * 4 * height, 0x99).fill(0, 0, headerBytes);
  bytes.write("BM");
  for (const [offset, value] of [[2, bytes.length], [10, headerBytes], [14, 40], [18, width], [22, height]]) {
    bytes.writeUInt32LE(value, offset);
  }
  bytes.writeUInt16LE(1, 26);
  bytes.writeUInt16LE(24, 28);
  return bytes;
}

/** A black picture, of which a browser shows as much as there is. It is not compressed either. */
export function png(width, height) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  // A gzip stream ends in the same checksum, the other way round.
  const checksum = (bytes) => word(zlib.gzipSync(bytes).subarray(-8).readUInt32LE());
  const chunk = (type, ...parts) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([word(body.length - 4), body, checksum(body)]);
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", word(width), word(height), Buffer.from([8, 0, 0, 0, 0])),
    chunk("IDAT", zlib.deflateSync(Buffer.alloc((width + 1) * height), { level: 0 })),
    chunk("IEND"),
  ]);
}

/** Writes 1.bmp, 2.bmp and so on. `wide` lists the pages that are spreads. `folder` may be any bytes. */
export function writeChapter(folder, pages, { wide = [] } = {}) {
  fs.mkdirSync(folder, { recursive: true });
  for (let page = 1; page <= pages; page++) {
    const file = Buffer.concat([Buffer.from(folder), Buffer.from(`/${page}.bmp`)]);
    fs.writeFileSync(file, wide.includes(page) ? bitmap(200, 150) : bitmap());
  }
}

/** Writes a webtoon's chapter, in which every page is many screens high. */
export function writeStrips(folder, strips) {
  fs.mkdirSync(folder, { recursive: true });
  for (let strip = 1; strip <= strips; strip++) fs.writeFileSync(`${folder}/${strip}.bmp`, bitmap(80, 600));
}

/** Writes an archive of pages with these names. */
export function writeArchive(file, names) {
  const folder = scratch();
  for (const name of names) fs.writeFileSync(path.join(folder, name), bitmap());
  execFileSync("tar", ["-cf", file, "-C", folder, ...names]);
}

/** Writes a film of two minutes under each of these paths. */
export function writeFilms(library, paths) {
  const film = path.join(scratch(), "film.mkv");
  const source = ["-f", "lavfi", "-i", "testsrc2=size=320x180:rate=5:duration=120"];
  execFileSync("ffmpeg", ["-nostdin", "-v", "error", ...source, "-c:v", "mpeg4", "-q:v", "2", film]);
  for (const each of paths) fs.cpSync(film, path.join(library, each));
}

/** A new library, from each chapter's path and its number of pages. */
export function makeLibrary(chapters) {
  const library = scratch();
  for (const [chapter, pages] of Object.entries(chapters)) writeChapter(path.join(library, chapter), pages);
  return library;
}
