// Search with filters.

import { api } from "./api.js";
import { card, itemLink } from "./cards.js";
import { listing } from "./listing.js";
import { button, count, field, h, heading, phaseChoices, select } from "./parts.js";
import { prose } from "./prose.js";

function hit(item, ended, isNow) {
  const old = ended[item.instead_of];
  const below = [
    old &&
      h(
        "p",
        { class: "aside clamped" },
        "In place of ",
        itemLink(old, `an ended ${old.kind} that matches`),
        ": ",
        prose(old.text),
      ),
    item.amendments.map((each) =>
      h("p", { class: "aside clamped" }, "Amended by ", itemLink(each, each.citation), ": ", prose(each.text)),
    ),
  ];
  // Marks tell of today's code.
  return card(item, { below, hasMarks: isNow });
}

function counted({ items, more, hidden }) {
  if (more) return `The first ${count(items.length, "hit")}; there are more.`;
  if (items.length) return `${count(items.length, "hit")}.`;
  return hidden ? "No hit still stands." : "No hits. Try fewer filters, or other words.";
}

export async function search(asked, overview) {
  const any = (names) => [["", "any"], ...names.map((name) => [name, name])];
  const withEnded = h("input", { type: "checkbox", name: "history", checked: Boolean(asked.history) });
  const controls = [
    h("input", {
      type: "search",
      name: "q",
      value: asked.q,
      "data-focus": true,
      "aria-label": "Search",
      placeholder: "Why do we…",
    }),
    field("Kind", select("kind", any([...Object.keys(overview.kinds).sort(), "passage"]), asked.kind)),
    field("Room", select("room", any(overview.rooms), asked.room)),
    field("As of", select("as_of", [["", "now"], ...phaseChoices(overview.phases)], asked.as_of)),
    field("Also what has ended", withEnded),
  ];

  function showEnded() {
    withEnded.focus();
    withEnded.click();
  }

  async function load(wanted) {
    if (!wanted.q.trim())
      return { said: "Ask in your own words, or give a name from the code.", entries: [], notes: [] };
    const found = await api("search", wanted);
    const isOne = found.hidden === 1;
    const hidden = found.hidden > 0 && [
      ` ${count(found.hidden, "ended hit")} ${isOne ? "is" : "are"} hidden. `,
      button(isOne ? "Show it" : "Show them", showEnded, { class: "link" }),
    ];
    const entries = found.items.map((item) => hit(item, found.ended, !wanted.as_of));
    return { said: [counted(found), hidden], entries, notes: found.notes, more: found.more };
  }

  const about = heading("Search", "By keyword and by meaning, over all that was filed.");
  return h("section", { class: "narrow" }, about, await listing("search", asked, controls, load));
}
