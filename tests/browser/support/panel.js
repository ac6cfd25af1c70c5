/** Lets `change` alter the daemon's answers on one route, for what takes a real fault or an hour to come about. */
export const alter = (tab, daemon, route, change) =>
  tab.route(`**${route}`, (asked) =>
    daemon.get(route).then((json) => asked.fulfill({ json: { ...json, ...change(json) } })),
  );

/** Whatever reaches past a phone's edge, or has to be scrolled sideways. */
export const tooWide = (tab) =>
  tab.evaluate(() =>
    [...document.querySelectorAll("html, section, .card")]
      .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > 391)
      .map((box) => box.textContent.slice(0, 60)),
  );
