// One item or drawer, with its source, its story and its graph.

import { link } from "./address.js";
import { api } from "./api.js";
import { card, fate, itemLink } from "./cards.js";
import { graph } from "./graph.js";
import { codeName, marks } from "./marks.js";
import { count, h, heading, notices, quiet, tag } from "./parts.js";
import { prose } from "./prose.js";

const MOST_LINES = 5000;
// How much of the source's box is above the marked line.
const SHARE_ABOVE = 0.15;
const VERBS = {
  replaces: { supersedes: "Replaced", amends: "Amends", candidate: "Possibly replaced" },
  replaced_by: { supersedes: "Replaced by", amends: "Amended by", candidate: "Possibly replaced by" },
};

export function showMarkedLine(main) {
  const marked = main.querySelector(".source .marked");
  if (marked) marked.parentElement.scrollTop = marked.offsetTop - marked.parentElement.clientHeight * SHARE_ABOVE;
}

function source({ drawer, version: shown, marked }, id) {
  const [from, to] = marked ?? [0, -1];
  const versions = drawer.versions.map((version, at) =>
    h(
      "a",
      {
        class: "chip",
        href: link("item", { id, version: version.hash }),
        "aria-current": version.hash === shown && "true",
      },
      `v${at + 1} · ${version.captured_at.replace("T", " ").slice(0, 16)}`,
      version.standing && tag("stands", "decision"),
    ),
  );
  const all = drawer.text.replace(/\n$/, "").split("\n");
  const first = Math.max(0, Math.min(from - MOST_LINES / 2, all.length - MOST_LINES));
  const lines = all.slice(first, first + MOST_LINES).map((line, at) => {
    const number = first + at + 1;
    return h(
      "div",
      { "data-line": number, class: number >= from && number <= to && "marked" },
      h("span", {}, line || " "),
    );
  });
  return h(
    "section",
    { class: "panel file" },
    h("h2", {}, h("span", { class: "path" }, drawer.source?.split("/").pop() ?? drawer.kind), tag(drawer.room)),
    h("div", { class: "source", tabindex: 0, role: "region", "aria-label": "The drawer's text" }, lines),
    h("div", { class: "versions" }, versions),
    all.length > MOST_LINES && quiet(`Part of ${count(all.length, "line")}; phasemem show ${drawer.id} prints all.`),
  );
}

function lead({ why: { item, status }, reworded }) {
  const state =
    status === "retired"
      ? tag(reworded ? "reworded" : "no longer in its file", "ended")
      : fate(item) || tag("stands", "decision");
  return h(
    "div",
    { class: "panel lead" },
    h("h1", {}, prose(item.heading || item.kind)),
    h("div", { class: "text", tabindex: 0 }, prose(item.text)),
    h("div", { class: "meta" }, tag(item.kind, item.kind), state, item.citation),
    item.source && h("p", { class: "path where" }, `${item.source}:${item.line}`),
    reworded && h("p", { class: "aside" }, itemLink(reworded, "Open it as it now reads")),
  );
}

const step = (title, ...children) => h("div", { class: "step" }, h("h2", {}, title), children);

function code(item) {
  const present = item.code.filter((name) => name.state === "present").map(({ name }) => [" ", codeName(name)]);
  const stays = present.length > 0 && h("p", { class: "meta" }, tag("present", "decision"), present);
  return item.code.length > 0 && step("Its code today", h("div", { class: "card code" }, marks(item.code), stays));
}

function story({ why, reworded }) {
  const steps = Object.entries(VERBS).map(([side, verbs]) =>
    why[side].map(({ relation, old, new: successor, reason, ruled_by }) => {
      const other = side === "replaces" ? old : successor;
      const ruled =
        ruled_by && h("p", { class: "aside" }, `Ruled by a ${ruled_by}`, reason ? [": ", prose(reason)] : ".");
      return other ? step(verbs[relation], card(other, { below: ruled })) : step("Withdrawn", ruled);
    }),
  );
  return [reworded && step("Its file now says", card(reworded)), steps];
}

export async function item(asked) {
  const found = await api("item", asked);
  const { drawer, why, around, around_left_out } = found;
  if (!why)
    return h(
      "section",
      {},
      heading(drawer.source?.split("/").pop() ?? drawer.kind, drawer.source ?? drawer.phase),
      source(found, asked.id),
    );
  const leftOut = around_left_out > 0 && h("small", {}, `${count(around_left_out, "more fact")} left out`);
  return h(
    "section",
    {},
    h(
      "div",
      { class: "item" },
      lead(found),
      source(found, asked.id),
      h("div", { class: "steps" }, story(found), code(why.item), notices(found.notes)),
    ),
    around.length > 0 && h("section", { class: "panel" }, h("h2", {}, "Around it", leftOut), graph(why.item, around)),
  );
}
