// The files that phases worked on, and one file's story.

import { link } from "./address.js";
import { api } from "./api.js";
import { card } from "./cards.js";
import { filtered } from "./listing.js";
import { shortCommit } from "./marks.js";
import { count, folded, h, heading, notices, quiet, tag } from "./parts.js";

const MOST_UNFOLDED = 3;

function commitLine({ commit, date, subject, change, old_path }) {
  const what = change !== "changed" && tag(change, change === "deleted" ? "ended" : "amended");
  const from = old_path && [" from ", h("span", { class: "path" }, old_path)];
  return h(
    "li",
    {},
    h("span", { class: "path quiet", title: date }, shortCommit(commit)),
    h("span", { class: "text" }, subject, " ", what, from),
  );
}

// A long run is folded, but for the commits that add, move or delete the file.
function commits(all) {
  const listed = (some) => some.length > 0 && h("ul", { class: "commits" }, some.map(commitLine));
  if (all.length <= MOST_UNFOLDED) return listed(all);
  return [
    listed(all.filter((commit) => commit.change !== "changed")),
    folded(`All ${count(all.length, "commit")}`, listed(all)),
  ];
}

// A phase with its items; a run of commits outside any phase; or an item that has no phase.
function chapters(events) {
  const made = [];
  for (const event of events) {
    const last = made.at(-1);
    if (event.item && event.phase && event.phase === last?.phase) last.items.push(event.item);
    else if (event.item) made.push({ kind: "item", date: event.date, commits: [], items: [event.item] });
    else if (event.kind === "commit" && last?.kind === "commit") last.commits.push(...event.commits);
    else made.push({ ...event, commits: [...event.commits], items: [] });
  }
  return made;
}

function chapter({ kind, date, text, citation, commits: its, items }) {
  const title = { commit: "Outside any phase", item: "On record" }[kind] ?? [
    tag(citation, "number"),
    h("span", {}, text),
  ];
  return h(
    "li",
    { class: `chapter ${kind}` },
    h("h2", {}, title, h("small", {}, date)),
    commits(its),
    items.length > 0 &&
      h(
        "div",
        { class: "list" },
        items.map((item) => card(item)),
      ),
  );
}

async function story(typed) {
  const { path, former_paths, events, notes } = await api("story", { path: typed });
  const formerly = former_paths.length > 0 && [
    " It was formerly ",
    h("span", { class: "path" }, former_paths.join(", ")),
    ".",
  ];
  return [
    heading(h("span", { class: "path" }, path), [
      "Its phases, decisions, problems and commits, oldest first.",
      formerly,
    ]),
    notices(notes),
    events.length ? h("ol", { class: "story" }, chapters(events).map(chapter)) : quiet("Nothing is on record."),
  ];
}

function entry({ path, phases }) {
  const listers = h("span", { class: "quiet" }, phases === 1 ? "1 phase or task" : `${phases} phases or tasks`);
  return h("a", { class: "card row", href: link("files", { path }) }, h("span", { class: "path" }, path), listers);
}

async function index(asked, notes = []) {
  const none = "No plan or summary lists a file.";
  const [form, ...list] = await filtered("files", asked, {
    label: "Filter, or give any path",
    noun: "file",
    none,
    entry,
  });
  form.classList.add("joined");
  form.append(h("button", {}, "Tell its story"));
  form.addEventListener(
    "submit",
    () => form.q.value.trim() && (location.hash = link("files", { path: form.q.value.trim() })),
  );
  return [
    heading("Files", "What plans and summaries list. Any path that git knows has a story too."),
    notices(notes),
    form,
    list,
  ];
}

export async function files(asked) {
  const choices = (error) => index({ q: asked.path.split("/").pop() }, [error.message]);
  return h("section", { class: "narrow" }, await (asked.path ? story(asked.path).catch(choices) : index(asked)));
}
