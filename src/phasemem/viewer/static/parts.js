// Building blocks. Stored text only ever becomes a text node, so nothing in it can run.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(3).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const query = (asked) => new URLSearchParams(Object.entries(asked).filter(([, value]) => value));

export const link = (page, asked = {}) => `#/${page}?${query(asked)}`;

export async function api(route, asked = {}) {
  const response = await fetch(`api/${route}?${query(asked)}`).catch(() => {
    throw new Error("phasemem ui is no longer running. Start it again, and open the address that it prints.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Of Markdown, only `code` and **bold**.
export function prose(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, at) => {
    if (at % 2 === 0) return part;
    return part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("b", {}, prose(part.slice(2, -2)));
  });
}

export const tag = (text, tone = "") => h("span", { class: `tag ${tone}` }, text);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const heading = (title, about) => h("div", { class: "heading" }, h("h1", {}, title), h("p", { class: "quiet" }, about));

export const notices = (notes) => notes.map((note) => h("p", { class: "notice" }, note));

export const field = (name, control) => h("label", { class: "field" }, h("span", {}, name), control);

export function select(name, choices, chosen, onchange) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  return h("select", { name, onchange }, options);
}

export const phaseChoices = (phases) => phases.map((phase) => [phase.dir, `${phase.label} · ${phase.title}`]).reverse();

export function fate(item) {
  if (item.valid_to) return tag(item.superseded_by ? "superseded" : "ended", "ended");
  return item.amended_by.length > 0 && tag("amended", "amended");
}

export function card(item, body = prose(item.text), more = null) {
  const isOurs = item.origin === "palace";
  return h(
    isOurs ? "a" : "div",
    { class: "card", href: isOurs && link("item", { id: item.id }) },
    h("div", { class: "text" }, body),
    h("div", { class: "meta" }, tag(item.kind, item.kind), fate(item), h("span", {}, item.citation), more),
  );
}
