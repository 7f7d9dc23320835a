// Routing, and what every view has around it.

import { current, link } from "./address.js";
import { api } from "./api.js";
import { brief } from "./brief.js";
import { drawers } from "./drawers.js";
import { files } from "./files.js";
import { hooks } from "./hooks.js";
import { item, showMarkedLine } from "./item.js";
import { count, h, notices } from "./parts.js";
import { arrive, leave } from "./place.js";
import { promises } from "./promises.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { timeline } from "./timeline.js";
import { trouble } from "./trouble.js";

const PAGES = { timeline, search, brief, review, promises, trouble, files, drawers, item, hooks };
const main = document.querySelector("main");
let wing = "";
let latest = 0;

function empty() {
  return h(
    "section",
    { class: "empty" },
    h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", {}, "Nothing is remembered yet"),
    h(
      "p",
      {},
      "Memory fills itself from the CONTEXT, PLAN and SUMMARY files under .planning/. Once there are some, run:",
    ),
    h("pre", {}, "phasemem sync"),
    h("p", {}, "Or start with a note, and reload this page:"),
    h("pre", {}, 'phasemem save "Deploys freeze on Fridays." --room decisions'),
  );
}

function failure(error, name) {
  return h(
    "section",
    { class: "empty" },
    h("h1", {}, "This cannot be shown"),
    h("div", { role: "alert" }, notices([error.message])),
    name === "item" &&
      h(
        "p",
        {},
        h(
          "a",
          { class: "link", href: link("search", { history: "on" }) },
          "Search for its words, also among what has ended",
        ),
      ),
  );
}

function behind({ unfiled, notes }) {
  const waiting = `${count(unfiled, "file")} changed and ${unfiled === 1 ? "is" : "are"} not filed yet. Run \`phasemem sync\`, and reload.`;
  return notices(unfiled ? [waiting, ...notes] : notes);
}

async function content(name, asked) {
  const overview = await api("overview");
  wing = overview.wing;
  document.querySelector("#wing").textContent = `${wing} · ${count(overview.phases.length, "phase")}`;
  if (overview.drawers === 0 && name !== "hooks") return [empty()];
  return [...behind(overview), await PAGES[name](asked, overview)];
}

async function show() {
  const turn = ++latest;
  leave(main);
  const { name: route, asked } = current();
  const name = Object.hasOwn(PAGES, route) ? route : "timeline";
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  // The view that is being left must neither write nor change the address.
  main.inert = true;
  main.ariaBusy = "true";
  const shown = await content(name, asked).catch((error) => [failure(error, name)]);
  if (turn !== latest) return;
  main.replaceChildren(...shown);
  main.inert = false;
  main.ariaBusy = null;
  document.title = [main.querySelector("h1").textContent, wing, "phasemem"].filter(Boolean).join(" · ");
  showMarkedLine(main);
  arrive(main);
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input[type=search], input[type=text], select");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping) return;
  event.preventDefault();
  if (current().name === "search") main.querySelector("[data-focus]")?.focus();
  else location.hash = "#/search";
});

window.addEventListener("hashchange", show);
window.addEventListener("pagehide", () => leave(main));
window.addEventListener("pageshow", (event) => event.persisted && arrive(main));
show();
