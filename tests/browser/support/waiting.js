import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because it only ever runs out in a test that fails. */
export const PATIENCE_MS = 60_000;

/** Calls `check` until it no longer throws, and gives its result. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    try {
      return await check();
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
    }
  }
}

/** Waits until `read` gives `expected`. */
export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

/** True, with the test marked as skipped, if it cannot run here. Under CI=true that is a failure. */
export function unless(test, possible, reason) {
  if (possible) return false;
  assert.notEqual(process.env.CI, "true", reason);
  test.skip(reason);
  return true;
}
