// What this browser keeps between visits. Its storage may be switched off or full, so nothing here throws.

/** @param {string} key @returns {any} Undefined if there is nothing. */
export function recall(key) {
  try {
    return JSON.parse(localStorage[key]);
  } catch {
    return undefined;
  }
}

/** @param {string} key @param {unknown} value Undefined forgets it. */
export function remember(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // It then lasts as long as the tab.
  }
}

/** A short stand-in (FNV-1a) for a name, which the browser's next user should not find written out. */
export function digestOf(/** @type {string} */ name) {
  const bytes = new TextEncoder().encode(name);
  return (bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0).toString(36);
}
