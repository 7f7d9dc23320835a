// Trouble that came back, with each time that it did.

import { card } from "./cards.js";
import { filtered } from "./listing.js";
import { folded, h, heading, tag } from "./parts.js";

const MOST_NAMED = 6;

function entry({ item, times }) {
  const names = times.slice(-MOST_NAMED).map((time) => time.label);
  const where = `${times.length > MOST_NAMED ? "lately " : ""}in ${names.join(", ")}`;
  const above = h("p", { class: "kicker" }, tag(`Met ${times.length} times`, "problem"), " ", where);
  const below = folded(
    "Each time, and its fix",
    h(
      "div",
      { class: "list" },
      times.map((time) => card(time.item)),
    ),
  );
  return card(item, { above, below });
}

export async function trouble(asked) {
  const none = "No trouble has come back.";
  const list = await filtered("trouble", asked, { label: "Filter trouble", noun: "recurring trouble", none, entry });
  const about = "Problems and surprises that several phases or tasks told of in like words, the most frequent first.";
  return h("section", { class: "narrow" }, heading("Trouble", about), list);
}
