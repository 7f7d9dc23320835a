// Of Markdown, only `code`, **bold** and escapes. All else stays as it was written, and nothing becomes a link.

const ESCAPE = /\\(?<escaped>[!-/:-@[-`{-~])/;
const CODE = /(?<!`)(?<ticks>`+)(?!`)(?<code>[^\n]*?[^`\n])\k<ticks>(?!`)/;
const BOLD = /\*\*(?<bold>(?![\s*])(?:`[^`\n]*`|[^*`\n])+)\*\*/;
const MARKUP = new RegExp([ESCAPE, CODE, BOLD, /&lt;/].map((part) => part.source).join("|"), "g");

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function node({ escaped, code, bold }) {
  // A brief writes `</` as `<\/` in code, so that it closes no tag of a prompt.
  if (code) return element("code", code.replace(/<\\(?=\s*\/)/g, "<"));
  if (bold) return element("b", ...prose(bold));
  return escaped ?? "<";
}

export function prose(text) {
  const nodes = [];
  let from = 0;
  for (const match of text.matchAll(MARKUP)) {
    nodes.push(text.slice(from, match.index), node(match.groups));
    from = match.index + match[0].length;
  }
  return [...nodes, text.slice(from)];
}
