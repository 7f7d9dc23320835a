// Marks for the code that an item names and that has moved or gone.
// git is slow in a long history, so a list's marks are asked for as its items come into sight.

import { link } from "./address.js";
import { api } from "./api.js";
import { h, refill, tag } from "./parts.js";

const AT_ONCE = 12;
// Each try that runs out of time gets further.
const MOST_TRIES = 3;
const known = new Map();
const waiting = new Set();
let isAsking = false;

export const shortCommit = (commit) => commit.slice(0, 7);

export const fileLink = (path) => h("a", { class: "link path", href: link("files", { path }) }, path);

// An identifier and a folder have no story of their own.
export const codeName = (name) =>
  /[./]/.test(name) && !name.endsWith("/") ? fileLink(name) : h("span", { class: "path" }, name);

function mark({ name, state, now, commit }) {
  const moved = () => [tag("moved", "amended"), " ", h("span", { class: "path" }, name), " to ", codeName(now)];
  return h(
    "li",
    {},
    state === "moved" ? moved() : [tag("gone", "ended"), " ", codeName(name)],
    ` in ${shortCommit(commit)}`,
  );
}

export function marks(code) {
  const changed = code.filter((name) => name.state !== "present");
  // A text may give one file by its name, and again by its path.
  const repeats = (name) =>
    changed.some((other) => other.name.endsWith(`/${name.name}`) && other.commit === name.commit);
  return (
    changed.length > 0 &&
    h("ul", { class: "marks", "aria-label": "Changes to its code" }, changed.filter((name) => !repeats(name)).map(mark))
  );
}

async function fill(slots) {
  const ids = slots.map((slot) => slot.dataset.marks).join(" ");
  let answer;
  for (let tries = 0; tries < MOST_TRIES && !answer?.is_whole && slots.some((slot) => slot.isConnected); tries += 1) {
    answer = await api("marks", { ids }).catch(() => ({ code: {}, is_whole: false }));
  }
  for (const slot of slots) {
    const code = answer.code[slot.dataset.marks] ?? [];
    if (answer.is_whole) known.set(slot.dataset.marks, code);
    refill(slot, marks(code), !answer.is_whole && h("p", { class: "marks" }, "Changes to its code may be unmarked."));
  }
}

async function askInTurn() {
  if (isAsking) return;
  isAsking = true;
  while (waiting.size) {
    const slots = [...waiting].slice(0, AT_ONCE);
    for (const slot of slots) waiting.delete(slot);
    const shown = slots.filter((slot) => slot.isConnected);
    if (shown.length) await fill(shown);
  }
  isAsking = false;
}

const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (!isIntersecting) continue;
      watcher.unobserve(target);
      waiting.add(target);
    }
    askInTurn();
  },
  { rootMargin: "400px" },
);

export function marksOf({ id, code }) {
  if (code?.length || known.has(id)) return marks(known.get(id) ?? code);
  const slot = h("div", { "data-marks": id });
  watcher.observe(slot);
  return slot;
}
