// A phase's brief, with why each entry was chosen.

import { api, card, count, field, h, heading, link, notices, phaseChoices, prose, select } from "./parts.js";

function entry({ item, text, reason }) {
  const words = prose(text.replaceAll("&lt;", "<").replaceAll("<\\/", "</"));
  return card(item, words, h("span", { class: "reason" }, `Why: ${reason || "GSD's own files say it, in this phase's words"}`));
}

function sections(recall) {
  return recall.sections.flatMap(({ title, entries }) => [
    h("h2", { class: "section" }, title),
    ...(entries.length ? entries.map(entry) : [h("p", { class: "quiet" }, "None recalled.")]),
  ]);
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
