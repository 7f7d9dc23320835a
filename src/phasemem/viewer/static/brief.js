// A phase's brief, with why each entry was chosen.

import { api, card, count, field, h, heading, link, notices, phaseChoices, prose, select } from "./parts.js";

// These sections are chosen by a rule, not by rank.
const RULES = {
  "Changed since": "a decision that bears on this phase was reversed",
  "Deferred to this phase": "it names this phase",
  "Builds on": "its phase is among the most related",
  "From other projects": "it came through a tunnel, and matches this phase",
  "From MemPalace": "MemPalace found it",
};

function sections(recall) {
  let title = "";
  return recall.text.split("\n").flatMap((line) => {
    if (line.startsWith("## ")) return h("h2", { class: "section" }, (title = line.slice(3)));
    if (!line.startsWith("- ")) return line === "None recalled." ? h("p", { class: "quiet" }, line) : [];
    const item = recall.items.findLast((each) => line.includes(each.citation));
    const text = prose(line.slice(2).replace(/ \[[^[\]]*\]$/, "").replaceAll("&lt;", "<").replaceAll("<\\/", "</"));
    if (!item) return h("p", {}, text);
    const reason = RULES[title] ?? recall.reasons[item.id] ?? "GSD's own files say it, in this phase's words";
    return card(item, text, h("span", { class: "reason" }, `Why: ${reason}`));
  });
}

export async function brief(asked, overview) {
  const phases = overview.phases.filter((phase) => phase.present);
  const about = heading("Briefs", "What a phase's planner is told, and why each entry was chosen. Nothing is written.");
  if (!phases.length) return h("section", {}, about, h("p", { class: "quiet" }, "This checkout has no phase yet."));
  const phase = asked.phase ?? phases.at(-1).dir;
  const recall = await api("brief", { phase });
  const picker = select("phase", phaseChoices(phases), phase, (event) => (location.hash = link("brief", { phase: event.target.value })));
  picker.dataset.focus = "";
  const size = `${count(recall.text.length, "character")}; ${recall.left_out.toLocaleString("en")} more left out`;
  return h(
    "section",
    { class: "narrow" },
    about,
    h("div", { class: "filters" }, field("Phase", picker), h("span", { class: "quiet" }, size)),
    notices(recall.notes),
    h("div", { class: "list" }, sections(recall)),
  );
}
