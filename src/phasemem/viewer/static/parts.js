// Building blocks. Stored text only ever becomes a text node, so nothing in it can run.

import { prose } from "./prose.js";

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const refill = (element, ...children) => element.replaceChildren(...nodes(children));

export const tag = (text, tone = "") => h("span", { class: `tag ${tone}` }, text);

export const figure = (number) => number.toLocaleString("en");

export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

export const heading = (title, about) =>
  h("div", { class: "heading" }, h("h1", {}, title), h("p", { class: "quiet" }, about));

export const quiet = (...text) => h("p", { class: "quiet" }, text);

export const notices = (notes) => notes.map((note) => h("p", { class: "notice" }, prose(note)));

export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

export const field = (name, control) => h("label", { class: "field" }, h("span", {}, name), control);

export const folded = (summary, ...children) => h("details", {}, h("summary", {}, summary), children);

export function select(name, choices, chosen, onchange) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  return h("select", { name, onchange }, options);
}

export const phaseChoices = (phases) => phases.map((phase) => [phase.dir, `${phase.label} · ${phase.title}`]).reverse();
