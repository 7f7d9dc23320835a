// The graph around one item: what points at it on the left, and what it points at on the right.
// A narrow screen gets the same as a list.

import { link } from "./address.js";
import { h, svg } from "./parts.js";
import { prose } from "./prose.js";

const [WIDTH, ROW, BOX, CENTRE] = [1100, 38, 310, 110];

function clipped(text, most) {
  const width = (letter) => (letter > "\u2e7f" ? 2 : /[A-Z\d]/.test(letter) ? 1.25 : 1);
  let used = 0;
  const kept = [...text.replaceAll("`", "")].filter((letter) => (used += width(letter)) <= most).join("");
  return used > most ? `${kept}…` : kept;
}

function target({ kind, id, label }) {
  if (kind === "file") return link("files", { path: label });
  return id && link("item", { id });
}

const verb = (edge) => `${edge.via_phase ? "its phase " : ""}${edge.predicate.replace("_", " ")}`;

function node(x, y, width, end) {
  const { kind, label } = end;
  const shown = kind === "file" && label.length > 39 ? `…${label.slice(-38)}` : clipped(label, width / 7.7);
  return svg(
    target(end) ? "a" : "g",
    { class: `node ${kind}`, href: target(end) },
    svg("title", {}, label),
    svg("rect", { x, y: y - 14, width, height: 28, rx: 8 }),
    svg("text", { x: x + width / 2, y: y + 4 }, shown),
  );
}

function drawing(item, around) {
  const sides = [around.filter((edge) => !edge.out), around.filter((edge) => edge.out)];
  const height = Math.max(2, ...sides.map((side) => side.length)) * ROW + 12;
  const middle = height / 2;
  const parts = sides.flatMap((side, isRight) =>
    side.map((edge, at) => {
      const y = middle + (at - (side.length - 1) / 2) * ROW;
      const way = isRight ? 1 : -1;
      const [inner, outer] = [WIDTH / 2 + (way * CENTRE) / 2, WIDTH / 2 + way * (WIDTH / 2 - BOX - 1)];
      const bend = inner + way * 48;
      const d = `M${inner},${middle} C${inner + way * 26},${middle} ${bend - way * 26},${y} ${bend},${y} H${outer}`;
      return [
        svg("path", { d, class: `edge ${edge.predicate} ${edge.via_phase ? "distant" : ""}` }),
        svg(
          "text",
          { class: "predicate", "text-anchor": isRight ? "end" : "start", x: outer - way * 8, y: y - 5 },
          `${verb(edge)} →`,
        ),
        node(isRight ? outer : 1, y, BOX, edge),
      ];
    }),
  );
  const centre = node((WIDTH - CENTRE) / 2, middle, CENTRE, { kind: "centre", label: item.label || item.kind });
  return svg(
    "svg",
    { class: "graph", viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "The graph around this item" },
    parts,
    centre,
  );
}

function line(edge) {
  const end = h(target(edge) ? "a" : "span", { class: target(edge) && "link", href: target(edge) }, prose(edge.label));
  const said = h("span", { class: "quiet" }, edge.out ? `${verb(edge)} → ` : ` → ${verb(edge)} this`);
  return h("li", { class: "text" }, edge.out ? [said, end] : [end, said]);
}

export const graph = (item, around) => [drawing(item, around), h("ul", { class: "edges" }, around.map(line))];
