// What stood once each phase had decided, and the reversals as chains.

import { link, remember } from "./address.js";
import { api } from "./api.js";
import { marksOf } from "./marks.js";
import { button, count, figure, h, heading, quiet, refill, select, svg, tag } from "./parts.js";
import { prose } from "./prose.js";

const GROUPS_AT_FIRST = 6;
const CHAINS_AT_FIRST = 12;
// The last stop takes in the quick tasks, notes and withdrawals that came after the last phase.
const NOW = { place: Infinity };

const hasEnded = (decision, place) => decision.until !== null && decision.until <= place;

function fate(decision, place) {
  if (decision.place > place) return tag("not yet");
  if (hasEnded(decision, place)) return tag(decision.withdrawn ? "withdrawn" : "superseded", "ended");
  return decision.amendments.some((each) => each.place <= place && !hasEnded(each, place)) && tag("amended", "amended");
}

// A bar stands over its stop on the slider, and counts all that came since the stop before.
function chart(stops, decisions) {
  const stopOf = (place) => stops.find((stop) => place <= stop.place);
  const made = Map.groupBy(decisions, (decision) => stopOf(decision.place));
  const ends = new Set(
    decisions.filter((decision) => decision.until !== null).map((decision) => stopOf(decision.until)),
  );
  const most = Math.max(1, ...[...made.values()].map((each) => each.length));
  const span = stops.length - 1;
  const width = Math.min(0.76, span / 60);
  const bars = stops.map((stop, at) => {
    const size = made.get(stop)?.length ?? 0;
    const height = 2 + 58 * Math.sqrt(size / most);
    const shape = { x: at - width / 2, width, y: 60 - height, height, class: ends.has(stop) && "reverses" };
    return svg(
      "rect",
      shape,
      svg(
        "title",
        {},
        `${stop === NOW ? "Since the last phase, or undated" : `Phase ${stop.label}`}: ${count(size, "decision")}`,
      ),
    );
  });
  return svg(
    "svg",
    { class: "bars", viewBox: `0 0 ${span} 60`, preserveAspectRatio: "none", "aria-hidden": "true" },
    bars,
  );
}

function row(decision, place, ...more) {
  const state = decision.place > place ? "later" : hasEnded(decision, place) && "ended";
  const words = h("span", { class: "text clamped" }, prose(decision.text));
  return h(
    "li",
    { class: state },
    h("a", { href: link("item", { id: decision.id }) }, words, more),
    place === NOW.place && marksOf(decision),
  );
}

function chain({ relation, steps }, place) {
  const meta = (step) => h("span", { class: "meta" }, fate(step, place) || tag("stands", "decision"), step.citation);
  return h(
    "ol",
    { class: `chain ${relation}` },
    steps.map((step) => row(step, place, meta(step))),
  );
}

function group(members, place, phases, asides) {
  const [first] = members;
  const phase = first.artifact !== "note" && phases.find((each) => each.place === first.place);
  const title = phase
    ? [tag(phase.label, "number"), phase.title]
    : (first.artifact !== "note" && asides[first.place]) || "Notes";
  const fromContext = (decision) => decision.artifact === "context";
  const source = (decision) => phase && !fromContext(decision) && tag(decision.artifact);
  const inOrder = members.toSorted((one, other) => fromContext(other) - fromContext(one));
  const rows = inOrder.map((each) => row(each, place, h("span", { class: "tags" }, source(each), fate(each, place))));
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, title, h("small", {}, phase?.date)),
    h("ul", { class: "rows" }, rows),
  );
}

// Newest first. A note has the place of the phase that came after it, and so goes below that phase.
// PROJECT.md has no date and so comes after every phase, but it is no news, and goes last.
function grouped(decisions) {
  const order = ({ artifact, place }) => ({ note: place - 0.5, project: -1 })[artifact] ?? place;
  const groups = Map.groupBy(decisions, order);
  return [...groups].sort(([one], [other]) => other - one).map(([, members]) => members);
}

function sourceChoices(decisions) {
  const sources = [...Map.groupBy(decisions, (decision) => decision.artifact).keys()].sort();
  return [
    ["", "From any file"],
    ...sources.map((name) => [name, `From ${name === "note" ? "notes" : name.toUpperCase()}`]),
  ];
}

export async function timeline(asked, { phases }) {
  const { decisions, chains, asides } = await api("timeline");
  const stops = [...phases, NOW];
  const lengths = { groups: Number(asked.groups) || GROUPS_AT_FIRST, chains: Number(asked.chains) || CHAINS_AT_FIRST };
  const [caption, list, reversals] = [h("output"), h("div"), h("div")];
  const matches = h("p", { class: "quiet status", role: "status" });
  const bars = chart(stops, decisions);
  const slider = h("input", {
    type: "range",
    min: 0,
    max: phases.length,
    "aria-label": "Phase",
    "data-focus": true,
    oninput: draw,
    onchange: keep,
  });
  slider.value = stops.findIndex((stop) => stop === NOW || stop.dir === asked.phase);
  const filter = h("input", {
    type: "search",
    value: asked.q,
    placeholder: "Filter decisions",
    "aria-label": "Filter decisions",
  });
  const source = select("from", sourceChoices(decisions), asked.from);
  source.ariaLabel = "Source";

  function keep() {
    const longer = {
      groups: lengths.groups > GROUPS_AT_FIRST && lengths.groups,
      chains: lengths.chains > CHAINS_AT_FIRST && lengths.chains,
    };
    remember("timeline", { phase: stops[slider.value].dir, q: filter.value, from: source.value, ...longer });
  }

  function refilter() {
    keep();
    draw();
  }

  function more(label, which, container) {
    return button(label, () => {
      const shown = lengths[which];
      lengths[which] *= 3;
      refilter();
      container.children[shown]?.querySelector("a").focus();
    });
  }

  function isWanted(decision) {
    const text = `${decision.heading} ${decision.text}`.toLowerCase();
    const words = filter.value.toLowerCase().split(/\s+/);
    return words.every((word) => text.includes(word)) && (!source.value || decision.artifact === source.value);
  }

  function drawCaption(at, made) {
    const stop = stops[at];
    const ended = made.filter((decision) => hasEnded(decision, stop.place)).length;
    const about = stop === NOW ? "Now" : `Phase ${stop.label}: ${stop.title}`;
    slider.ariaValueText = about;
    refill(
      caption,
      h("b", {}, about),
      h("span", { class: "quiet" }, `${count(made.length - ended, "decision")} standing, ${figure(ended)} ended`),
    );
    [...bars.children].forEach((bar, index) => bar.classList.toggle("later", index > at));
  }

  function drawDecisions(made, place) {
    const matching = made.filter(isWanted);
    const groups = grouped(matching);
    const earlier = groups.slice(lengths.groups).flat().length;
    const isFiltered = filter.value.trim() || source.value;
    refill(matches, isFiltered && `${figure(matching.length)} of ${count(made.length, "decision")}`);
    refill(
      list,
      groups.slice(0, lengths.groups).map((members) => group(members, place, phases, asides)),
      earlier > 0 && more(`Show earlier phases (${count(earlier, "more decision")})`, "groups", list),
      !groups.length && quiet("No decisions."),
    );
  }

  function drawChains(place) {
    const newest = ({ steps }) => steps.findLast((step) => step.place <= place).place;
    const begun = chains.filter(({ steps }) => steps[0].place <= place && steps.some(isWanted));
    begun.sort((one, other) => newest(other) - newest(one));
    const rest = begun.length - lengths.chains;
    const none = chains.length
      ? "None among these decisions."
      : "No decision has been reversed. One that says “supersedes phase 2 D-01” would show here.";
    refill(
      reversals,
      begun.slice(0, lengths.chains).map((each) => chain(each, place)),
      rest > 0 && more(`Show earlier reversals (${figure(rest)} more)`, "chains", reversals),
      !begun.length && quiet(none),
    );
  }

  function draw() {
    const at = Number(slider.value);
    const { place } = stops[at];
    const made = decisions.filter((decision) => decision.place <= place);
    drawCaption(at, made);
    drawDecisions(made, place);
    drawChains(place);
  }

  draw();
  return h(
    "section",
    {},
    heading(
      "Timeline",
      "Move the slider to see what stood once a phase had decided. A red bar is where something was reversed.",
    ),
    phases.length > 0 && h("div", { class: "panel scrubber" }, caption, bars, slider),
    h(
      "div",
      { class: "columns" },
      h("div", {}, h("div", { class: "filters joined", oninput: refilter }, filter, source), matches, list),
      h("aside", {}, h("h2", {}, "Reversals"), reversals),
    ),
  );
}
