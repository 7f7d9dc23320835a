// Where the reader was in each step of the history: how far down, with what unfolded, and on which link.

let step = null;

history.scrollRestoration = "manual";

function stored(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

export function leave(main) {
  if (step === null) return;
  const place = {
    top: scrollY,
    unfolded: [...main.querySelectorAll("details")].map((details) => details.open),
    link: [...main.querySelectorAll("a")].indexOf(document.activeElement),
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
  const place = stored(step) ?? { top: 0, unfolded: [], link: -1 };
  main.querySelectorAll("details").forEach((details, at) => (details.open = place.unfolded[at] ?? details.open));
  const focused = main.querySelectorAll("a")[place.link] ?? main.querySelector("[data-focus]") ?? main;
  focused.focus({ preventScroll: true });
  scrollTo(0, place.top);
}
