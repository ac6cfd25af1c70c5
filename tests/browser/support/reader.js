// What a person sees and does in the reader.
import { becomes } from "./waiting.js";

/** The numbers of the pages whose pictures are on screen, from left to right, then from top to bottom. */
export const pagesOnScreen = (tab) =>
  tab.evaluate(() =>
    [...document.querySelectorAll("#stage img[alt^=Page]")]
      .map((image) => ({ image, box: image.getBoundingClientRect() }))
      .filter(({ image, box }) => image.naturalWidth > 0 && box.bottom > 2 && box.top < innerHeight - 2)
      .sort((a, b) => a.box.left - b.box.left || a.box.top - b.box.top)
      .map(({ image }) => Number(image.alt.slice("Page ".length))),
  );

export const shows = (tab, ...pages) => becomes(() => pagesOnScreen(tab), pages);

/** Presses a key, and waits for these pages. */
export async function press(tab, key, ...pages) {
  await tab.keyboard.press(key);
  await shows(tab, ...pages);
}

export const isAt = (tab, address) => becomes(() => tab.evaluate(() => location.hash), address);

export const link = (tab, name) => tab.getByRole("link", { name, exact: true });

/** Leaves a chapter for its folder, which is only shown once every save has been answered. */
export async function leave(tab) {
  await tab.keyboard.press("Escape");
  await tab.getByRole("searchbox").waitFor();
}

/** Drags one finger across the middle of a phone's screen. */
export async function swipe(tab, fromX, toX) {
  const devtools = await tab.context().newCDPSession(tab);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: fromX, y: 400 }] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: toX, y: 410 }] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
