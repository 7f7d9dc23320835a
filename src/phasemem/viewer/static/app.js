// Routing, the theme and the keys.

import { brief } from "./brief.js";
import { drawers, item } from "./drawer.js";
import { hooks } from "./hooks.js";
import { api, count, h } from "./parts.js";
import { search } from "./search.js";
import { timeline } from "./timeline.js";

const PAGES = { timeline, search, brief, drawers, item, hooks };
const main = document.querySelector("main");
let latest = 0;

function empty() {
  return h(
    "section",
    { class: "empty" },
    h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", {}, "Nothing is remembered yet"),
    h("p", {}, "Memory fills itself from the CONTEXT, PLAN and SUMMARY files under .planning/. Once there are some, run:"),
    h("pre", {}, "phasemem sync"),
    h("p", {}, "Or start with a note, and reload this page:"),
    h("pre", {}, 'phasemem save "Deploys freeze on Fridays." --room decisions'),
  );
}

async function show() {
  const turn = ++latest;
  const [route, asked] = location.hash.replace(/^#\/?/, "").split("?");
  const name = Object.hasOwn(PAGES, route) ? route : "timeline";
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  main.ariaBusy = "true";
  let page;
  try {
    const overview = await api("overview");
    document.querySelector("#wing").textContent = `${overview.wing} · ${count(overview.phases.length, "phase")}`;
    document.title = `${overview.wing} · phasemem`;
    const isEmpty = overview.drawers === 0 && name !== "hooks";
    page = isEmpty ? empty() : await PAGES[name](Object.fromEntries(new URLSearchParams(asked)), overview);
  } catch (error) {
    page = h("p", { class: "notice", role: "alert" }, error.message);
  }
  if (turn !== latest) return;
  main.replaceChildren(page);
  main.ariaBusy = null;
  window.scrollTo(0, 0);
  (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
  const marked = main.querySelector(".source .marked");
  if (marked) marked.parentElement.scrollTop = marked.offsetTop - 90;
}

document.querySelector("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input[type=search], select")) return;
  event.preventDefault();
  if (location.hash.startsWith("#/search")) main.querySelector("[data-focus]")?.focus();
  else location.hash = "#/search";
});

window.addEventListener("hashchange", show);
show();
