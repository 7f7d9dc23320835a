"""A todo or a seed: one thing that was put off, in a file of its own."""

import re

from phasemem.kinds import ItemKind
from phasemem.patterns import regex
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.lenient_yaml import Value

_PROBLEM = regex(r"\W*(?:(?:the )?problem|why this matters|问题)", re.I)
_SOLUTION = regex(r"\W*(?:(?:proposed )?solution|solução|when to surface|(?:解决)?方案)", re.I)
#: These are added when a todo is completed, which must leave its text as it was.
_AFTERWORD = regex(r"\W*(?:resolution|resolved|outcome|completed|closed|done|status)\**(?:$|[:：]| [(\d—–-])", re.I)
_INDEX = regex(
    r"\W*(?:(?:pending|completed|open|project|all) )?(?:readme|index|to-?dos|seeds)"
    r"(?: (?:index|list|folder|directory))?\W*",
    re.I,
)
_LINK_TO_A_FILE = regex(r"\]\([^()\s]{1,200}\.md\)")
#: What GSD writes into a seed that was planted in a hurry.
_UNFILLED = regex(r"[\W_]*(?:to be filled in|tbd\W*$|trigger\W+when relevant|this seed will surface during)", re.I)
_SEED_ID = regex(r"^(?:SEED-[\w-]{1,20}|todo) ?[:：—–] ?", re.I)
_DONE = regex(
    r"\W*(?:completed?|done|closed|resolved|fixed|shipped|implemented|concluíd[oa]|已?完成"
    r"|cancell?ed|won['’]?t[ _-]?(?:fix|do)|obsolete)\b",
    re.I,
)
_NOT_YET = regex(r"(?:false|no|null|none|pending|~)?", re.I)


def read(source: Source) -> Cuttings:
    front = source.front
    document = source.document
    sections = [each for each in document.sections if not each.under(_AFTERWORD)]
    title = _SEED_ID.sub("", entries.title(front.get("title") or document.title))
    problem = _under(sections, _PROBLEM)
    if not front.get("title") and not problem and _is_index(title, sections):
        return Cuttings()
    solution = _under(sections, _SOLUTION)
    problem = problem or _opening(sections)
    if not title:
        title = entries.named(problem).name
    if prose.is_placeholder(title):
        return Cuttings()
    if problem.removesuffix(".") == title:
        problem = ""
    text = entries.lines(("", title), ("", problem), (_solution_label(front), solution))
    whole_file = Block("item", text, 1, source.text.rstrip().count("\n") + 1)
    files = prose.file_paths(front.get("files"))
    detail = {"title": title, "files": files, "area": entries.title(front.get("area")), "done": _is_done(front)}
    return Cuttings([prose.excerpt(ItemKind.DEFERRED, whole_file, "", "", **detail)])


def _words(section: Section) -> str:
    filled = [each for each in section.blocks if not _UNFILLED.match(each.text) and not _AFTERWORD.match(each.text)]
    return entries.shortened(entries.text_of(each for each in filled if not prose.is_placeholder(each.whole())))


def _under(sections: list[Section], heading: re.Pattern[str]) -> str:
    named = (section for section in sections if any(map(heading.match, section.headings)))
    return next(filter(None, map(_words, named)), "")


def _opening(sections: list[Section]) -> str:
    """For a file that does not follow the template."""
    if any(_PROBLEM.match(section.heading) for section in sections):
        return ""
    others = (section for section in sections if not _SOLUTION.match(section.heading))
    return next(filter(None, map(_words, others)), "")


def _is_index(title: str, sections: list[Section]) -> bool:
    blocks = [block for section in sections for block in section.blocks]
    links = [block for block in blocks if block.kind != "paragraph" and _LINK_TO_A_FILE.search(block.text)]
    return bool(_INDEX.fullmatch(title)) or len(links) > len(blocks) / 2


def _solution_label(front: Value) -> str:
    if front.get("planted", "trigger-when"):
        return "When to surface"
    return "Solution"


def _is_done(front: Value) -> bool:
    is_dated = not _NOT_YET.fullmatch(front.get("completed", "completed-at", "closed", "resolved", "done"))
    return is_dated or bool(_DONE.match(front.get("status")))
