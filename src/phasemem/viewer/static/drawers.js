// Every drawer, by its phase.

import { link } from "./address.js";
import { api } from "./api.js";
import { count, h, heading, tag } from "./parts.js";

function entry(drawer) {
  return h(
    "a",
    { class: "chip", href: link("item", { id: drawer.id }), title: `${drawer.room}, ${count(drawer.items, "item")}` },
    drawer.room === "diary" ? `diary: ${drawer.name}` : drawer.name,
    drawer.versions > 1 && tag(count(drawer.versions, "version")),
  );
}

function shelf(group) {
  return h(
    "div",
    { class: "shelf" },
    h("h2", {}, group.label, h("small", {}, group.title)),
    h("div", {}, group.drawers.map(entry)),
  );
}

export async function drawers() {
  const groups = await api("drawers");
  const about = heading("Drawers", "Every artifact and note, byte for byte, with its versions.");
  return h("section", {}, about, h("div", { class: "panel" }, groups.map(shelf)));
}
