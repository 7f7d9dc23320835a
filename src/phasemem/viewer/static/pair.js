// One pair of a review: the earlier item and the new ones, side by side.

import { itemLink } from "./cards.js";
import { marksOf } from "./marks.js";
import { h, tag } from "./parts.js";
import { prose } from "./prose.js";

const subject = (item) => item.heading && h("p", { class: "kicker" }, prose(item.heading));

const about = (item) => [
  h("div", { class: "meta" }, tag(item.kind, item.kind), itemLink(item, item.citation)),
  marksOf(item),
];

function earlier({ old, new: news }) {
  const others = old.amendments.filter((amendment) => !news.some((item) => item.id === amendment.id));
  const amendments = others.map((each) =>
    h(
      "p",
      { class: "aside clamped" },
      "Amended by ",
      itemLink(each, each.citation),
      ": ",
      prose(each.reason || each.text),
    ),
  );
  return h(
    "div",
    { class: "card" },
    subject(old),
    h("div", { class: "text" }, prose(old.text)),
    about(old),
    amendments,
  );
}

function choice(item, at, pair, choose) {
  const words = h("span", { class: "text" }, prose(item.text));
  if (pair.new.length === 1) return h("div", { class: "card" }, subject(item), words, about(item));
  const radio = h("input", {
    type: "radio",
    name: "new",
    checked: at === pair.chosen,
    onchange: () => choose(at),
    "aria-keyshortcuts": at + 1,
  });
  return h(
    "div",
    { class: "card choice" },
    h("label", {}, h("span", { class: "pick" }, radio, h("kbd", {}, at + 1)), words),
    about(item),
  );
}

export function sides(pair, choose) {
  const { new: news, statement, ruling } = pair;
  const isApart = statement && !news.some((item) => statement.text.includes(item.text));
  return [
    h("section", { class: "old", "aria-label": "Earlier" }, h("h2", {}, "Earlier"), earlier(pair)),
    h(
      "section",
      { class: "new", "aria-label": "New" },
      h("h2", {}, "New", news.length > 1 && h("small", {}, "Choose the one that changes it")),
      h(
        "div",
        { class: "list" },
        news.map((item, at) => choice(item, at, pair, choose)),
        !news.length && h("div", { class: "card" }, "No successor is named."),
      ),
      isApart &&
        h(
          "p",
          { class: "aside clamped" },
          itemLink(statement, "This passage"),
          " seems to take it back: ",
          prose(statement.text),
        ),
      ruling?.by === "model" &&
        ruling.reason &&
        h("p", { class: "aside" }, "The model's reason: ", prose(ruling.reason)),
    ),
  ];
}
