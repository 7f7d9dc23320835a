// Of Markdown, only `code`, emphasis and escapes. All else stays as it was written, and nothing becomes a link.

const ESCAPE = /\\(?<escaped>[!-/:-@[-`{-~])/;
const CODE = /(?<!`)(?<ticks>`+)(?!`)(?<code>[^\n]*?[^`\n])\k<ticks>(?!`)/;
const BOLD = /\*\*(?<bold>(?![\s*])(?:`[^`\n]*`|[^*`\n])+)\*\*/;
const ITALIC = /(?<![\w*/.])\*(?<italic>\w(?:[^*`\n\\]*[\w.!?])?)\*(?![\w*/])/;
const STRUCK = /~~(?<struck>[^\s~](?:[^~\n]|~(?!~))*)~~/;
const MARKUP = new RegExp([ESCAPE, CODE, BOLD, ITALIC, STRUCK, /&lt;/].map((part) => part.source).join("|"), "g");

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function node({ escaped, code, bold, italic, struck }) {
  // A brief writes `</` as `<\/` in code, so that it closes no tag of a prompt.
  if (code) return element("code", code.replace(/<\\(?=\s*\/)/g, "<"));
  if (bold) return element("b", ...prose(bold));
  if (italic) return element("i", ...prose(italic));
  if (struck) return element("s", ...prose(struck));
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
