// What waits for a review; one phase's sheet; and the verdicts that only a model has given.

import { link } from "./address.js";
import { api, post } from "./api.js";
import { desk } from "./desk.js";
import { button, count, figure, h, heading, notices, quiet, refill, tag } from "./parts.js";
import { allSaved, Verdicts } from "./verdicts.js";

const READ_ONLY = "`read_only` is on, so you can read here but not rule. Turn it off, and reload.";

const backLink = () => h("p", { class: "kicker" }, h("a", { class: "link", href: link("review") }, "← All reviews"));

function phaseRow(phase) {
  const about = [phase.verdicts > 0 && count(phase.verdicts, "verdict"), phase.date].filter(Boolean).join(" · ");
  const title = h("span", { class: "text" }, tag(phase.label, "number"), " ", phase.title);
  return h(
    "a",
    { class: "card row", href: link("review", { phase: phase.dir }) },
    title,
    h("span", { class: "quiet" }, about),
  );
}

async function index(warnings) {
  const { pending, reviewed, unconfirmed } = await api("reviews");
  const section = (title, rows) => [h("h2", { class: "section" }, title), rows];
  const toCheck = h(
    "a",
    { class: "card row", href: link("review", { of: "model" }) },
    `Check ${count(unconfirmed, "verdict")} that only a model has given`,
  );
  return h(
    "section",
    { class: "narrow" },
    heading(
      "Review",
      "Say which earlier decisions a phase changed. Each verdict goes to its MEMORY-RULINGS.md, for you to commit.",
    ),
    notices(warnings),
    h(
      "div",
      { class: "list" },
      unconfirmed > 0 && section("Unconfirmed", toCheck),
      section(
        `Waiting (${figure(pending.length)})`,
        pending.length ? pending.map(phaseRow) : quiet("Nothing waits for a review."),
      ),
      reviewed.length > 0 && section("Reviewed, with verdicts", reviewed.map(phaseRow)),
    ),
  );
}

async function modelVerdicts(asked, warnings, readOnly) {
  const { pairs } = await api("verdicts");
  return h(
    "section",
    {},
    backLink(),
    heading(
      "A model's verdicts",
      "Confirm each, or give another. Until you confirm a replacement, a brief shows old and new together.",
    ),
    notices(warnings),
    pairs.length ? desk(new Verdicts(pairs), asked, readOnly) : quiet("No verdict waits to be confirmed."),
  );
}

function finishing({ phase, seen, left_out }, verdicts, readOnly) {
  const failure = h("div", { role: "alert" });
  const panel = h("div", { class: "panel finish", tabindex: -1 });

  async function finish() {
    await allSaved();
    const open = verdicts.pairs.filter((pair) => !pair.ruling).length;
    if (open && !confirm(`${count(open, "pair")} will stay without a verdict, and will not be asked again. Finish?`))
      return;
    try {
      const { path, notes } = await post("finish", { phase: phase.dir, seen });
      const said = path ? ["Reviewed. Commit ", h("span", { class: "path" }, path), " to share it."] : "Reviewed.";
      refill(
        panel,
        h("p", { role: "status" }, said, " ", h("a", { class: "link", href: link("review") }, "Choose the next")),
        notices(notes),
      );
      panel.focus();
    } catch (error) {
      refill(failure, notices([error.message]));
    }
  }

  const unseen = left_out > 0 && ` ${count(left_out, "less likely pair")} did not fit on this sheet.`;
  const about = quiet(
    "The phase waits until you finish it, so you can stop at any time. Whatever has no verdict by then stands.",
    unseen,
  );
  refill(panel, about, button("Finish this review", finish, { disabled: readOnly }), failure);
  return panel;
}

async function sheet(asked, warnings, readOnly) {
  const drawn = await api("sheet", { phase: asked.phase });
  const { phase, pairs, pending, notes } = drawn;
  const verdicts = new Verdicts(pairs);
  const about = pending
    ? "What does it change of these earlier decisions? Each verdict is saved at once."
    : "It has been reviewed. You can still change its verdicts.";
  return h(
    "section",
    {},
    backLink(),
    heading([tag(phase.label, "number"), " ", phase.title], about),
    notices([...warnings, ...notes]),
    pairs.length ? desk(verdicts, asked, readOnly) : quiet("No earlier decision is close enough to ask about."),
    pending && finishing(drawn, verdicts, readOnly),
  );
}

export async function review(asked, { read_only }) {
  await allSaved();
  const warnings = read_only ? [READ_ONLY] : [];
  if (asked.phase) return sheet(asked, warnings, read_only);
  return asked.of === "model" ? modelVerdicts(asked, warnings, read_only) : index(warnings);
}
