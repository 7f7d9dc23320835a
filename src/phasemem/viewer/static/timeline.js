// What stood once each phase had decided, and the reversals as chains.

import { api, count, h, heading, link, prose, svg, tag } from "./parts.js";

const GROUPS_AT_ONCE = 6;

function chart(phases, decisions) {
  const made = Map.groupBy(decisions, (decision) => decision.place);
  const ends = new Set(decisions.map((decision) => decision.until));
  const most = Math.max(1, ...phases.map((phase) => made.get(phase.place)?.length ?? 0));
  // Each bar stands over its stop on the slider.
  const span = Math.max(phases.length - 1, 1);
  const width = Math.min(0.76, span / 60);
  const bars = phases.map((phase, at) => {
    const size = made.get(phase.place)?.length ?? 0;
    const height = 2 + 58 * Math.sqrt(size / most);
    const place = { x: at - width / 2, width, y: 60 - height, height, class: ends.has(phase.place) && "reverses" };
    return svg("rect", place, svg("title", {}, `Phase ${phase.label}: ${count(size, "decision")}`));
  });
  return svg("svg", { class: "bars", viewBox: `0 0 ${span} 60`, preserveAspectRatio: "none", "aria-hidden": "true" }, bars);
}

const hasEnded = (decision, place) => decision.until !== null && decision.until <= place;

function row(decision, place, ...more) {
  const state = decision.place > place ? "later" : hasEnded(decision, place) ? "ended" : "";
  return h(
    "li",
    { class: state },
    h("a", { href: link("item", { id: decision.id }) }, h("span", { class: "text" }, prose(decision.text)), ...more),
  );
}

function chain({ relation, steps }, place) {
  const said = (step) => {
    if (step.place > place) return tag("not yet");
    return hasEnded(step, place) ? tag("superseded", "ended") : step.amended ? tag("amended", "amended") : tag("stands", "decision");
  };
  const rows = steps.map((step) => row(step, place, h("span", { class: "meta" }, said(step), step.citation)));
  return h("ol", { class: `chain ${relation}` }, rows);
}

export async function timeline(asked, { phases }) {
  const { decisions, chains, asides } = await api("timeline");
  const byPlace = new Map(phases.map((phase) => [phase.place, phase]));
  const [caption, list, reversals] = [h("output"), h("div"), h("div")];
  const bars = chart(phases, decisions);
  const start = phases.findIndex((phase) => phase.dir === asked.phase);
  const slider = h("input", { type: "range", min: 0, max: phases.length - 1, "aria-label": "Phase", "data-focus": true });
  slider.value = start < 0 ? phases.length - 1 : start;
  const filter = h("input", { type: "search", placeholder: "Filter decisions", "aria-label": "Filter decisions" });

  function group([at, members], place) {
    const phase = byPlace.get(at);
    const title = phase ? [tag(phase.label, "number"), phase.title] : [asides[at] ?? "Notes"];
    const rows = members.map((each) => row(each, place, hasEnded(each, place) ? tag("superseded", "ended") : each.amended && tag("amended", "amended")));
    return h("section", { class: "panel" }, h("h2", {}, title, h("small", {}, phase?.date)), h("ul", { class: "rows" }, rows));
  }

  function draw(groups = GROUPS_AT_ONCE) {
    const at = Number(slider.value);
    const phase = phases[at];
    // The last stop is now, and so takes in the quick tasks and notes that came after the last phase.
    const place = phase && at < phases.length - 1 ? phase.place : Infinity;
    const made = decisions.filter((decision) => decision.place <= place);
    const ended = made.filter((decision) => hasEnded(decision, place)).length;
    const about = phase ? `Phase ${phase.label}: ${phase.title}` : "Notes";
    slider.ariaValueText = about;
    caption.replaceChildren(h("b", {}, about), h("span", { class: "quiet" }, `${count(made.length - ended, "decision")} standing, ${ended} superseded`));
    [...bars.children].forEach((bar, index) => bar.classList.toggle("later", index > at));
    const words = filter.value.trim().toLowerCase();
    const matching = made.filter((decision) => `${decision.heading} ${decision.text}`.toLowerCase().includes(words));
    const all = [...Map.groupBy(matching, (decision) => decision.place)].sort((a, b) => b[0] - a[0]);
    const more = h("button", { type: "button", onclick: () => (draw(groups * 3), list.children[groups]?.querySelector("a").focus()) }, "Show earlier phases");
    const rest = all.length > groups ? [more] : all.length ? [] : [h("p", { class: "quiet" }, "No decisions.")];
    list.replaceChildren(...all.slice(0, groups).map((each) => group(each, place)), ...rest);
    const none = h("p", { class: "quiet" }, "No decision has been reversed. One that says “supersedes phase 2 D-01” would show here.");
    reversals.replaceChildren(...(chains.length ? chains.map((each) => chain(each, place)) : [none]));
  }

  slider.addEventListener("input", () => draw());
  slider.addEventListener("change", () => history.replaceState(null, "", link("timeline", { phase: phases[slider.value].dir })));
  filter.addEventListener("input", () => draw());
  draw();
  return h(
    "section",
    {},
    heading("Timeline", "Move the slider to see what stood once a phase had decided. A red bar is a phase that reversed something."),
    phases.length > 0 && h("div", { class: "panel scrubber" }, caption, bars, slider),
    h("div", { class: "columns" }, h("div", {}, filter, list), h("aside", {}, h("h2", {}, "Reversals"), reversals)),
  );
}
