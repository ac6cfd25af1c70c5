// What "Copy as JSON" gives. It is meant for a public bug report, so it holds no path and nobody's name.

/** The status's only text that cannot hold a name. Whatever the daemon adds later stays out until it is listed. */
const HARMLESS_TEXT = new Set([
  "version", "source", "reason", "kind", "state", "type", "retention", "health", "helps",
]);

/** @param {import("./shapes.js").Snapshot} snapshot */
export function reportOf({ status, why, profiler, capabilities, hotspots, samples }) {
  const withoutNames = JSON.stringify(status, (key, value) =>
    typeof value === "string" && !HARMLESS_TEXT.has(key) ? undefined : value,
  );
  return JSON.stringify({
    format: 1,
    status: JSON.parse(withoutNames),
    verdict: { cause: why.cause, confidence: why.confidence, failed: why.failed, intervals: why.intervals },
    profiler,
    capabilities,
    hotspots,
    // A mark's note is free text, and is left behind here.
    samples: samples.map(({ t, kind, category, name, values }) => ({ t, kind, category, name, values })),
  });
}

/** Whether the box's text reached the clipboard. It is left selected either way. @param {HTMLTextAreaElement} box */
export async function copyFrom(box) {
  box.select();
  try {
    await navigator.clipboard.writeText(box.value);
    return true;
  } catch {
    // Browsers offer that interface to secure pages only, and plain HTTP on a LAN is not one.
    return document.execCommand("copy");
  }
}
