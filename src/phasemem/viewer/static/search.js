// Search with filters. The address keeps the query, so that Back returns to the hits.

import { api, card, count, field, h, heading, link, notices, phaseChoices, select } from "./parts.js";

const TYPING_MS = 180;

export async function search(asked, overview) {
  const results = h("div", { class: "list", "aria-live": "polite" });
  let latest = 0;
  let timer;

  async function run() {
    const turn = ++latest;
    const wanted = Object.fromEntries(new FormData(form));
    if (form.isConnected) history.replaceState(null, "", link("search", wanted));
    let shown = [h("p", { class: "quiet" }, "Ask in your own words, or give a name from the code.")];
    try {
      if (wanted.q.trim()) {
        const { items, notes } = await api("search", wanted);
        const said = items.length ? count(items.length, "hit") : "No hits. Try fewer filters, or other words.";
        shown = [...notices(notes), h("p", { class: "quiet" }, said), ...items.map((item) => card(item))];
      }
    } catch (error) {
      shown = notices([error.message]);
    }
    if (turn === latest) results.replaceChildren(...shown);
  }

  const oninput = () => (clearTimeout(timer), (timer = setTimeout(() => form.isConnected && run(), TYPING_MS)));
  const any = (names) => [["", "any"], ...names.map((name) => [name, name])];
  const form = h(
    "form",
    { class: "filters", role: "search", onsubmit: (event) => (event.preventDefault(), run()) },
    h("input", { type: "search", name: "q", value: asked.q, oninput, "data-focus": true, "aria-label": "Search", placeholder: "Why do we…" }),
    field("Kind", select("kind", any([...Object.keys(overview.kinds).sort(), "passage"]), asked.kind, run)),
    field("Room", select("room", any(overview.rooms), asked.room, run)),
    field("As of", select("as_of", [["", "now"], ...phaseChoices(overview.phases)], asked.as_of, run)),
    field("Also what has ended", h("input", { type: "checkbox", name: "history", checked: Boolean(asked.history), onchange: run })),
  );
  await run();
  return h("section", { class: "narrow" }, heading("Search", "By keyword and by meaning, over all that was filed."), form, results);
}
