// The list of drawers; and one item or drawer, with its story, its graph and its source.

import { graph } from "./graph.js";
import { api, card, count, fate, h, heading, link, prose, tag } from "./parts.js";

const MOST_LINES = 5000;
const VERBS = {
  replaces: { supersedes: "Replaced", amends: "Amends", candidate: "Possibly replaced" },
  replaced_by: { supersedes: "Replaced by", amends: "Amended by", candidate: "Possibly replaced by" },
};

export async function drawers() {
  const groups = await api("drawers");
  const entry = (drawer) =>
    h(
      "a",
      { class: "chip", href: link("item", { id: drawer.id }), title: `${drawer.room}, ${count(drawer.items, "item")}` },
      drawer.room === "diary" ? `diary: ${drawer.name}` : drawer.name,
      drawer.versions > 1 && tag(count(drawer.versions, "version")),
    );
  const rows = groups.map((group) =>
    h("div", { class: "shelf" }, h("h2", {}, group.label, h("small", {}, group.title)), h("div", {}, group.drawers.map(entry))),
  );
  return h("section", {}, heading("Drawers", "Every artifact and note, byte for byte, with its versions."), h("div", { class: "panel" }, rows));
}

function source(drawer, asked, from, to) {
  const isShown = (version) => (asked.version ? version.hash === asked.version : version.standing);
  const versions = drawer.versions.map((version, at) =>
    h(
      "a",
      { class: "chip", href: link("item", { id: asked.id, version: !version.standing && version.hash }), "aria-current": isShown(version) && "true" },
      `v${at + 1} · ${version.captured_at.replace("T", " ").slice(0, 16)}`,
      version.standing && tag("stands", "decision"),
    ),
  );
  const all = drawer.text.replace(/\n$/, "").split("\n");
  const first = Math.max(0, Math.min(from - MOST_LINES / 2, all.length - MOST_LINES));
  const lines = all.slice(first, first + MOST_LINES).map((line, at) => {
    const number = first + at + 1;
    return h("div", { "data-line": number, class: number >= from && number <= to && "marked" }, h("span", {}, line || " "));
  });
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, h("span", { class: "path" }, drawer.source ?? drawer.kind), tag(drawer.room)),
    h("div", { class: "versions" }, versions),
    h("div", { class: "source", tabindex: 0, role: "region", "aria-label": "The drawer's text" }, lines),
    all.length > MOST_LINES && h("p", { class: "quiet" }, `Part of ${count(all.length, "line")}; phasemem show ${drawer.id} prints all.`),
  );
}

function story(why) {
  return Object.entries(VERBS).flatMap(([side, verbs]) =>
    why[side].map((step) => {
      const other = side === "replaces" ? step.old : step.new;
      return h("div", { class: "step" }, h("h2", {}, other ? verbs[step.relation] : "Withdrawn"), other && card(other));
    }),
  );
}

export async function item(asked) {
  const { drawer, why, around, end_line } = await api("item", asked);
  if (!why) return h("section", {}, heading(drawer.source?.split("/").pop() ?? drawer.kind, drawer.phase), source(drawer, asked, 0, -1));
  const { item } = why;
  // The item's lines are those of the version that holds it.
  const isMarked = !asked.version && why.status !== "retired";
  return h(
    "section",
    {},
    h(
      "div",
      { class: "panel lead" },
      h("h1", {}, item.heading || item.kind),
      h("div", { class: "text" }, prose(item.text)),
      h("div", { class: "meta" }, tag(item.kind, item.kind), fate(item) || tag("stands", "decision"), item.citation),
    ),
    story(why),
    around.length > 0 && h("section", { class: "panel scrolls" }, h("h2", {}, "Around it"), graph(item, around)),
    source(drawer, asked, isMarked ? item.line : 0, isMarked ? end_line : -1),
  );
}
