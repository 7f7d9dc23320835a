// An item as the lists show it: its words, what has become of it, and what has become of its code.

import { link } from "./address.js";
import { marksOf } from "./marks.js";
import { h, tag } from "./parts.js";
import { prose } from "./prose.js";

export const itemLink = (item, ...children) => h("a", { class: "link", href: link("item", { id: item.id }) }, children);

export function fate(item) {
  if (item.elsewhere) return tag("on another branch");
  if (item.valid_to) return tag(item.superseded_by ? "superseded" : "ended", "ended");
  return item.amended_by.length > 0 && tag("amended", "amended");
}

// `words` stand in for the item's own.
export function card(item, { words, above, below, isAbroad, hasMarks = true } = {}) {
  const text = prose(words ?? item.text);
  const isOurs = item.origin === "palace" && !isAbroad;
  return h(
    "article",
    { class: "card" },
    above,
    isOurs ? h("a", { class: "text", href: link("item", { id: item.id }) }, text) : h("div", { class: "text" }, text),
    h("div", { class: "meta" }, tag(item.kind, item.kind), fate(item), h("span", {}, item.citation)),
    isOurs && hasMarks && marksOf(item),
    below,
  );
}
