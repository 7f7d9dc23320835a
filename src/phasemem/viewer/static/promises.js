// What was put off and is still open.

import { card } from "./cards.js";
import { filtered } from "./listing.js";
import { h, heading, tag } from "./parts.js";

function entry({ item, phases }) {
  const above =
    phases.length > 0 && h("p", { class: "kicker" }, tag(`Put off to phase ${phases.join(", ")}`, "number"));
  return card(item, { above });
}

export async function promises(asked) {
  const list = await filtered("promises", asked, {
    label: "Filter promises",
    noun: "open promise",
    none: "Nothing is put off.",
    entry,
  });
  const about = "What was put off and is still open, newest first. A review closes one that a later phase took up.";
  return h("section", { class: "narrow" }, heading("Promises", about), list);
}
