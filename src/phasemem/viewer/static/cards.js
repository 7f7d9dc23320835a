// An item as the lists show it: its words, what has become of it, and what has become of its code.

import { link } from "./address.js";
import { h, tag } from "./parts.js";
import { prose } from "./prose.js";

export const shortCommit = (commit) => commit.slice(0, 7);

export const fileLink = (path) => h("a", { class: "link path", href: link("files", { path }) }, path);

export const itemLink = (item, ...children) => h("a", { class: "link", href: link("item", { id: item.id }) }, children);

export function fate(item) {
  if (item.elsewhere) return tag("on another branch");
  if (item.valid_to) return tag(item.superseded_by ? "superseded" : "ended", "ended");
  return item.amended_by.length > 0 && tag("amended", "amended");
}

// An identifier and a folder have no story of their own.
export const codeName = (name) => (/[./]/.test(name) && !name.endsWith("/") ? fileLink(name) : h("span", { class: "path" }, name));

export function marks(item) {
  const changed = item.code.filter((name) => name.state !== "present");
  // A text may give one file by its name, and again by its path.
  const repeats = (name) => changed.some((other) => other.name.endsWith(`/${name.name}`) && other.commit === name.commit);
  const mark = ({ name, state, now, commit }) =>
    h(
      "li",
      {},
      state === "moved" ? [tag("moved", "amended"), " ", h("span", { class: "path" }, name), " to ", codeName(now)] : [tag("gone", "ended"), " ", codeName(name)],
      ` in ${shortCommit(commit)}`,
    );
  return changed.length > 0 && h("ul", { class: "marks", "aria-label": "Changes to its code" }, changed.filter((name) => !repeats(name)).map(mark));
}

// `words` stand in for the item's own, and then have its marks in them already.
export function card(item, { words, above, below, isAbroad } = {}) {
  const text = prose(words ?? item.text);
  const isOurs = item.origin === "palace" && !isAbroad;
  return h(
    "article",
    { class: "card" },
    above,
    isOurs ? h("a", { class: "text", href: link("item", { id: item.id }) }, text) : h("div", { class: "text" }, text),
    h("div", { class: "meta" }, tag(item.kind, item.kind), fate(item), h("span", {}, item.citation)),
    words === undefined && marks(item),
    below,
  );
}
