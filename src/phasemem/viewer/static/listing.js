// A list that the server filters and gives a part of. Its filters and its length are kept in the address.

import { current, remember } from "./address.js";
import { api } from "./api.js";
import { button, count, figure, h, notices, refill } from "./parts.js";

const TYPING_MS = 180;
const AT_FIRST = 40;

// `load(wanted)` gives `{ said, entries, notes, more }`. `controls` are named, as in any form.
export async function listing(page, asked, controls, load) {
  const status = h("p", { class: "quiet status", role: "status" });
  const notes = h("div");
  const list = h("div", { class: "list" });
  const more = button("Show more", showMore, { class: "more", hidden: true });
  const form = h("form", { class: "filters", role: "search", oninput, onsubmit }, controls);
  let limit = Number(asked.limit) || AT_FIRST;
  let latest = 0;
  let timer;

  const wanted = () => ({ ...Object.fromEntries(new FormData(form)), limit: limit > AT_FIRST && limit });

  async function draw() {
    const turn = ++latest;
    list.ariaBusy = "true";
    const found = await load(wanted()).catch((error) => ({ entries: [], notes: [error.message] }));
    if (turn !== latest) return;
    refill(status, found.said);
    refill(notes, notices(found.notes));
    refill(list, found.entries);
    list.ariaBusy = null;
    more.hidden = !found.more;
  }

  function oninput(event) {
    limit = AT_FIRST;
    remember(page, wanted());
    clearTimeout(timer);
    timer = setTimeout(() => current().name === page && draw(), event.target.type === "search" ? TYPING_MS : 0);
  }

  function onsubmit(event) {
    event.preventDefault();
    clearTimeout(timer);
    draw();
  }

  async function showMore() {
    const shown = list.children.length;
    limit = Math.max(shown * 3, limit);
    remember(page, wanted());
    await draw();
    const first = list.children[shown];
    (first?.querySelector("a") ?? first)?.focus();
  }

  await draw();
  return [form, status, notes, list, more];
}

// For a route that takes `q` and `limit`, and gives `entries`, `matching` and `total`.
export function filtered(page, asked, { label, noun, none, entry }) {
  const filter = h("input", {
    type: "search",
    name: "q",
    value: asked.q,
    placeholder: label,
    "aria-label": label,
    "data-focus": true,
  });
  return listing(page, asked, filter, async (wanted) => {
    const { entries, matching, total } = await api(page, wanted);
    const more = entries.length < matching;
    const counted = matching === total ? count(total, noun) : `${figure(matching)} of ${count(total, noun)}`;
    const said = total ? `${counted}${more ? `; the first ${figure(entries.length)} are shown` : ""}` : none;
    return { said, entries: entries.map(entry), notes: [], more };
  });
}
