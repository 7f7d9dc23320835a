// Working through pairs, one at a time. Its keys work while the focus is inside it.

import { remember } from "./address.js";
import { sides } from "./pair.js";
import { button, h, notices, refill } from "./parts.js";

const MOST_REASON_CHARS = 500;
const MEANINGS = {
  replaced: "Every part is now wrong",
  done: "It has been taken up",
  withdrawn: "It no longer holds",
  amended: "A part changed",
  stands: "Nothing changed",
};

const isSettled = (pair) => pair.ruling?.by === "person";

const titled = (word) => word[0].toUpperCase() + word.slice(1);

const keyed = (key, label) => [h("kbd", { "aria-hidden": "true" }, key.toUpperCase()), " ", label];

const keyButton = (key, label, act) => button(keyed(key, label), act, { "aria-keyshortcuts": key });

// By key. An idea that was put off is done, not replaced; and with no successor, nothing amends.
function verdictsFor({ old, new: news }) {
  const closing = news.length ? "replaced" : "withdrawn";
  return { r: old.kind === "deferred" ? "done" : closing, a: news.length > 0 && "amended", s: "stands" };
}

function stateOf({ ruling }) {
  if (!ruling) return "No verdict yet";
  return ruling.by === "model" ? `A model says: ${ruling.verdict}` : `Ruled: ${ruling.verdict}`;
}

export function desk(verdicts, asked, readOnly) {
  const { pairs } = verdicts;
  const nameOf = (each) => `pair ${pairs.indexOf(each) + 1}`;
  const isAsked = (each) => each.old.id === asked.old && (!asked.new || each.new.some((item) => item.id === asked.new));
  let pair = pairs.find(isAsked) ?? pairs.find((each) => !isSettled(each)) ?? pairs[0];
  let lastAct = "";

  const stage = h("div", { class: "pair" });
  const position = h("p", { class: "position" });
  const spoken = h("p", { class: "unseen", "aria-live": "polite" });
  const saved = h("p", { class: "quiet saved", role: "status" });
  const failures = h("div", { role: "alert" });
  const dots = pairs.map((each) => button("", () => turnTo(each), { tabindex: -1 }));
  const answers = Object.fromEntries(
    [..."ras"].map((key) => [key, keyButton(key, "", () => rule(verdictsFor(pair)[key]))]),
  );
  const commands = {
    ...answers,
    c: keyButton("c", "Confirm", () => rule(pair.ruling.verdict)),
    x: keyButton("x", "Clear", () => rule(null)),
    u: keyButton("u", "Undo", undo),
    arrowleft: button("←", () => turnTo(pairs[pairs.indexOf(pair) - 1]), { "aria-label": "Previous pair" }),
    arrowright: button("→", () => turnTo(pairs[pairs.indexOf(pair) + 1]), { "aria-label": "Next pair" }),
  };
  const reason = h("input", {
    type: "text",
    maxlength: MOST_REASON_CHARS,
    placeholder: "Optional",
    disabled: readOnly,
  });
  const root = h(
    "div",
    { class: "desk", tabindex: -1, "data-focus": true, role: "group", "aria-label": "Pairs to rule on", onkeydown },
    h(
      "div",
      { class: "progress" },
      commands.arrowleft,
      commands.arrowright,
      position,
      h("div", { class: "dots" }, dots),
    ),
    stage,
    h(
      "div",
      { class: "panel controls" },
      failures,
      h("div", { class: "answers" }, Object.values(answers)),
      h(
        "div",
        { class: "tools" },
        h("label", { class: "field" }, h("span", {}, keyed("e", "Reason")), reason),
        commands.c,
        commands.x,
        commands.u,
      ),
      saved,
    ),
    spoken,
  );

  function rule(verdict) {
    verdicts.rule(pair, verdict);
    lastAct = `${titled(nameOf(pair))}: ${verdict ?? "cleared"}.`;
    const at = pairs.indexOf(pair);
    const next = verdict && [...pairs.slice(at), ...pairs.slice(0, at)].find((each) => !isSettled(each));
    if (verdict && !next) lastAct += " That was the last.";
    turnTo(next || pair);
  }

  function undo() {
    const undone = verdicts.undo();
    lastAct = `${titled(nameOf(undone))}: undone.`;
    turnTo(undone);
  }

  function choose(at) {
    pair.chosen = at;
    drawState();
  }

  function turnTo(other) {
    pair = other;
    remember("review", { ...asked, old: pair.old.id, new: pair.new[pair.chosen]?.id });
    drawPair();
    spoken.textContent = `${position.textContent}. Earlier: ${pair.old.text} New: ${pair.new[pair.chosen]?.text ?? "nothing"}`;
    // What had the focus may be gone now, and the keys with it.
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
    const { top, bottom } = root.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) root.scrollIntoView();
  }

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (event.target === reason) {
      if (key === "enter" || key === "escape") root.focus({ preventScroll: true });
      return;
    }
    const isArrow = key.startsWith("arrow");
    if (isArrow ? event.target.type === "radio" : event.repeat) return;
    const control = key === "e" ? reason : (commands[key] ?? stage.querySelectorAll("input")[key - 1]);
    if (!control) return;
    event.preventDefault();
    if (control === reason) reason.focus();
    else control.click();
  }

  function drawPair() {
    refill(stage, sides(pair, choose));
    reason.value = pair.reason;
    drawState();
  }

  function drawAnswers() {
    for (const [key, verdict] of Object.entries(verdictsFor(pair))) {
      const label = [h("b", {}, keyed(key, titled(verdict || "amended"))), h("small", {}, MEANINGS[verdict])];
      refill(answers[key], label);
      answers[key].className = verdict || "";
      answers[key].disabled = readOnly || !verdict;
      answers[key].ariaPressed = String(pair.ruling?.verdict === verdict);
    }
  }

  function drawProgress() {
    const at = pairs.indexOf(pair);
    const tally = h("span", { class: "quiet" }, ` · ${pairs.filter(isSettled).length} answered`);
    refill(position, h("b", {}, `Pair ${at + 1} of ${pairs.length}`), ` · ${stateOf(pair)}`, tally);
    commands.arrowleft.disabled = at === 0;
    commands.arrowright.disabled = at === pairs.length - 1;
    pairs.forEach((each, index) => {
      dots[index].className = [each.ruling?.verdict, each.ruling?.by, each.error && "failed"].filter(Boolean).join(" ");
      dots[index].title = dots[index].ariaLabel = `${titled(nameOf(each))}. ${stateOf(each)}`;
      dots[index].ariaCurrent = each === pair ? "step" : null;
    });
  }

  function drawState() {
    const focused = document.activeElement;
    drawAnswers();
    drawProgress();
    // A verdict is about one new item, so it is cleared before another is chosen.
    stage.querySelectorAll("input").forEach((radio, at) => {
      radio.checked = at === pair.chosen;
      radio.disabled = Boolean(pair.ruling);
    });
    commands.c.hidden = commands.c.disabled = readOnly || pair.ruling?.by !== "model";
    commands.x.hidden = commands.x.disabled = readOnly || !isSettled(pair);
    commands.u.disabled = !verdicts.canUndo;
    const failed = pairs.filter((each) => each.error);
    refill(
      failures,
      notices([...failed.map((each) => `${titled(nameOf(each))} was not saved: ${each.error}`), ...verdicts.notes]),
    );
    const where = verdicts.path && [
      " Saved in ",
      h("span", { class: "path" }, verdicts.path.split("/").slice(-2).join("/")),
      ".",
    ];
    refill(saved, lastAct && [lastAct, verdicts.isSaving ? " Saving…" : where]);
    if (root.contains(focused) && focused.disabled) root.focus({ preventScroll: true });
  }

  reason.addEventListener("input", () => (pair.reason = reason.value));
  reason.addEventListener("change", () => {
    if (!isSettled(pair)) return;
    verdicts.rule(pair, pair.ruling.verdict);
    lastAct = `${titled(nameOf(pair))}: its reason changed.`;
    drawState();
  });
  verdicts.addEventListener("change", drawState);
  verdicts.addEventListener("refused", ({ detail }) => {
    lastAct = "";
    if (root.isConnected && !root.closest("[inert]")) return;
    // The reader has gone on to another view, and must still learn of it.
    const notice = h(
      "p",
      { class: "notice" },
      `A verdict was not saved: ${detail.error} `,
      button("Dismiss", () => notice.remove(), { class: "link" }),
    );
    document.querySelector("#unsaved").append(notice);
  });
  drawPair();
  return root;
}
