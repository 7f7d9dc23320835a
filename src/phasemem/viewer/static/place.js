// Where the reader was in each step of the history: how far down, with what unfolded, and on which link.

let step = null;

history.scrollRestoration = "manual";

const linksTo = (main, href) => [...main.querySelectorAll("a")].filter((each) => each.getAttribute("href") === href);

function stored(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

export function leave(main) {
  if (step === null) return;
  const href = document.activeElement?.getAttribute("href");
  const place = {
    top: scrollY,
    unfolded: [...main.querySelectorAll("details")].map((details) => details.open),
    href,
    nth: linksTo(main, href).indexOf(document.activeElement),
  };
  try {
    sessionStorage.setItem(step, JSON.stringify(place));
  } catch {
    // With no storage, each view opens at its top.
  }
  step = null;
}

export function arrive(main) {
  step = history.state?.step ?? crypto.randomUUID();
  history.replaceState({ step }, "");
  const place = stored(step) ?? { top: 0, unfolded: [] };
  main.querySelectorAll("details").forEach((details, at) => (details.open = place.unfolded[at] ?? details.open));
  const focused = linksTo(main, place.href)[place.nth] ?? main.querySelector("[data-focus]") ?? main;
  focused.focus({ preventScroll: true });
  scrollTo(0, place.top);
}
