// Phases against hooks. One cell is in the tab order, and the arrow keys move among them.

import { api } from "./api.js";
import { count, folded, h, heading, quiet, tag } from "./parts.js";

const MARKS = { ran: "✓", "caught up": "↺", skipped: "!", none: "·" };
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const MOST_UNFOLDED = 3;

function stray({ point, phase, reason, at, times }) {
  const when = `${times > 1 ? `${times} times, last at ` : ""}${at.replace("T", " ")}`;
  return h(
    "li",
    {},
    h("b", {}, phase ? `Phase ${phase}, ${point}: ` : `${point}: `),
    reason,
    " ",
    h("span", { class: "quiet" }, when),
  );
}

function skipsWithNoCell(strays) {
  const earlier = strays.slice(MOST_UNFOLDED);
  return h(
    "section",
    { class: "panel strays" },
    h("h2", {}, "Skipped, with no place in the grid"),
    h("ul", {}, strays.slice(0, MOST_UNFOLDED).map(stray)),
    earlier.length > 0 && folded(count(earlier.length, "earlier skip"), h("ul", {}, earlier.map(stray))),
  );
}

export async function hooks() {
  const { points, rows, strays } = await api("hooks");
  const detail = h("p", { class: "panel detail", "aria-live": "polite" }, "Choose a cell to see when, and why.");
  const buttons = rows.map((row, y) =>
    row.cells.map((cell, x) => {
      const said = [cell.state === "none" ? "" : cell.state, cell.at?.replace("T", " "), cell.reason]
        .filter(Boolean)
        .join(" · ");
      const about = `Phase ${row.label}, ${points[x]}: `;
      const onfocus = (event) => {
        for (const other of buttons.flat()) other.tabIndex = other === event.target ? 0 : -1;
        detail.replaceChildren(h("b", {}, about), said);
      };
      const onkeydown = (event) => {
        const [down, right] = MOVES[event.key] ?? [];
        if (down === undefined) return;
        event.preventDefault();
        buttons[y + down]?.[x + right]?.focus();
      };
      const looks = { class: `cell ${cell.state.replace(" ", "-")}`, title: said, "aria-label": about + said };
      const onclick = (event) => event.target.focus();
      return h(
        "button",
        { type: "button", tabindex: x + y ? -1 : 0, onfocus, onkeydown, onclick, ...looks },
        MARKS[cell.state],
      );
    }),
  );
  const body = rows.map((row, y) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", title: row.title }, tag(row.label, "number"), row.title),
      buttons[y].map((button) => h("td", {}, button)),
    ),
  );
  const legend = Object.entries(MARKS).map(([state, mark]) =>
    h(
      "span",
      {},
      h("span", { class: `cell ${state.replace(" ", "-")}` }, mark),
      state === "none" ? "no record" : state,
    ),
  );
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, "Phase"),
    points.map((point) => h("th", { scope: "col" }, h("span", {}, point))),
  );
  return h(
    "section",
    {},
    heading("Hooks", "A loop skips hooks on ordinary routes, and memory catches up without them."),
    strays.length > 0 && skipsWithNoCell(strays),
    h("div", { class: "legend" }, legend),
    rows.length
      ? [h("div", { class: "panel grid" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body))), detail]
      : quiet("There is no phase yet."),
  );
}
