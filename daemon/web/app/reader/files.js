// What this browser does with a file that the reader hands to it. It can be asked about a media type only, so the
// types that any browser shows are listed here by extension, and all else is a download.
import { isFile } from "./address.js";

const ALWAYS_SHOWN = /\.(jpe?g|jpe|jfif|png|webp|avif|gif|bmp|txt|nfo|xml|json|srt|ass|ssa|smi|idx|lrc|cue)$/i;

/** @type {[RegExp, string][]} */
const PLAYED_BY_SOME = [
  [/\.(mp4|m4v)$/i, "video/mp4"],
  [/\.webm$/i, "video/webm"],
  [/\.mkv$/i, "video/x-matroska"],
  [/\.mov$/i, "video/quicktime"],
  [/\.3gp$/i, "video/3gpp"],
  [/\.og[vm]$/i, "video/ogg"],
  [/\.m4[ab]$/i, "audio/mp4"],
  [/\.mp[23]$/i, "audio/mpeg"],
  [/\.(og[ga]|opus)$/i, "audio/ogg"],
  [/\.mka$/i, "audio/x-matroska"],
  [/\.flac$/i, "audio/flac"],
  [/\.aac$/i, "audio/aac"],
  [/\.wav$/i, "audio/wav"],
  [/\.aiff?$/i, "audio/aiff"],
];

const player = document.createElement("video");

/** @param {string} url From a listing. */
export function willDownload(url) {
  if (!isFile(url) || ALWAYS_SHOWN.test(url)) return false;
  if (/\.pdf$/i.test(url)) return !navigator.pdfViewerEnabled;
  return !PLAYED_BY_SOME.some(([extension, type]) => extension.test(url) && player.canPlayType(type));
}
