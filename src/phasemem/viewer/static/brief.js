// A phase's brief, with why each entry was chosen.

import { link } from "./address.js";
import { api } from "./api.js";
import { card } from "./cards.js";
import { fileLink, shortCommit } from "./marks.js";
import { count, field, figure, h, heading, notices, phaseChoices, quiet, select } from "./parts.js";
import { prose } from "./prose.js";

const NATIVE_REASON = "GSD's own files say it, in this phase's words";

const kicker = (...text) => h("p", { class: "kicker" }, text);

function successor({ relation, old, new: item, reason, ruled_by }) {
  const below = [
    reason && h("p", { class: "aside" }, "Reason: ", prose(reason)),
    ruled_by === "model" &&
      h(
        "p",
        { class: "aside" },
        "A model's ruling, unconfirmed. ",
        h("a", { class: "link", href: link("review", { of: "model", old: old.id }) }, "Check it"),
      ),
  ];
  if (!item) return h("div", { class: "card" }, kicker("Withdrawn"), "Nothing took its place.", below);
  return card(item, { above: kicker(relation === "amends" ? "Amended by" : "Now"), below });
}

function entry({ item, text, reason, changes }, wing) {
  const why = h("p", { class: "reason" }, `Why: ${reason || NATIVE_REASON}`);
  // The brief's own words have their marks already.
  if (!changes.length) return card(item, { words: text, hasMarks: false, below: why, isAbroad: item.wing !== wing });
  const [{ old, relation }] = changes;
  const earlier = card(old, { above: kicker(relation === "amends" ? "Stands in part" : "Was"), below: why });
  return h("div", { class: "change" }, earlier, h("div", { class: "list" }, changes.map(successor)));
}

function commit({ commit, subject, paths }) {
  return h(
    "div",
    { class: "card" },
    h("div", { class: "text" }, subject),
    h("div", { class: "meta" }, shortCommit(commit), paths.map(fileLink)),
  );
}

function section(title, entries) {
  return [h("h2", { class: "section" }, title), entries.length ? entries : quiet("None recalled.")];
}

export async function brief(asked, overview) {
  const phases = overview.phases.filter((phase) => phase.present);
  const about = heading("Briefs", "What a phase's planner is told, and why each entry was chosen. Nothing is written.");
  if (!phases.length) return h("section", {}, about, quiet("This checkout has no phase yet."));
  const phase = asked.phase ?? phases.at(-1).dir;
  const recall = await api("brief", { phase });
  const picker = select(
    "phase",
    phaseChoices(phases),
    phase,
    (event) => (location.hash = link("brief", { phase: event.target.value })),
  );
  picker.dataset.focus = "";
  const size = `${count(recall.text.length, "character")}; ${figure(recall.left_out)} more left out`;
  return h(
    "section",
    { class: "narrow" },
    about,
    h("div", { class: "filters" }, field("Phase", picker), h("span", { class: "quiet" }, size)),
    notices(recall.notes),
    h(
      "div",
      { class: "list" },
      recall.sections.map(({ title, entries }) =>
        section(
          title,
          entries.map((each) => entry(each, recall.wing)),
        ),
      ),
      recall.outside_commits.length > 0 && section("Changed outside any phase", recall.outside_commits.map(commit)),
    ),
  );
}
