"""What went wrong and how it was mended: deviations, issues, UAT gaps and debug notes."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from phasemem.model import Excerpt
from phasemem.planning.syntax import lenient_yaml, prose
from phasemem.planning.syntax.markdown import Block, Document, Section

_TROUBLE = re.compile(
    r"deviat|auto-?fix|issues? (?:encountered|found)|problems?\b|gotcha|surprise|pitfall|^\W*issues\W*$|desvio"
    r"|problemas|abweichung|probleme|偏差|偏离|问题",
    re.I,
)
_TALLY = re.compile(
    r"\W*(?:total(?: de)? (?:deviations|desvios)|impact(?: on plan)?|scope impact|no scope creep)\b", re.I
)
_GROUP = re.compile(
    r"^\W*(?:\w+[ -]){0,3}(?:issues|deviations?|desvios|problems|notes|fixes|adjustments|changes|items"
    r"|discoveries)\b.{0,40}$",
    re.I,
)
_NUMBERED = re.compile(r"\W*(?:\d+[.)]|\[?(?:rule|regra) \d)", re.I)
_ISSUE = ("issue", "problem", "root cause", "cause", "symptom", "problema", "causa", "问题")
_FIX = (
    "fix",
    "resolution",
    "solution",
    "resolved",
    "workaround",
    "fix applied",
    "adjustment",
    "correção",
    "conserto",
    "修复",
)
_BOOKKEEPING = re.compile(r"found during|files?(?: \w+ed)?|verification|committed in|commits?")
_MENDED = re.compile(
    r"(?:^|(?<=[.;:—–-] ))(?:\*\*)?(?:(?:resolved|fixed|solved|worked around|mitigated) (?:by|with|via|through|using)\b"
    r"|(?:fix|resolution|solution|workaround)\**:)",
    re.I,
)
_LISTED_GAP = re.compile(r"^( *)- +(?:truth|id|gap_id):.*(?:\n(?:\1 .*|[ \t]*$))*+", re.I | re.M)
_GAP_KEY = re.compile(
    r" (truth|status|reason|severity|test|root_cause|artifacts|missing|fix|resolution|debug_session): "
)
_REFLOWED = re.compile(r'" (?:status|reason): ')
_NO_TROUBLE = re.compile(r"\W*(?:no|none(?! of )|nothing|nenhum\w*|all)\b[^.;:—]{0,50}(?:\W*$|[—|])", re.I)
_SETTLED = ("resolved", "fixed", "closed", "verified", "done", "complete", "passed")


def summary_problems(document: Document) -> Iterator[Excerpt]:
    """A `problem` for each trouble that has a fix, a `surprise` for each that has none."""
    for section in document.sections:
        if section.under(_TROUBLE):
            for title, block in _troubles(section):
                yield from _worth_keeping(title, block, prose.plain(section.headings[0]))


def _worth_keeping(title: str, block: Block, heading: str) -> Iterator[Excerpt]:
    text = block.whole()
    if prose.says_none(text):
        # "None - as planned. One thing worth recording: ..." does have something to say.
        rest = re.split(r"(?<=[.!]) |\n", text, maxsplit=1)[1:]
        if rest and len(rest[0]) > 200:
            yield prose.excerpt("surprise", Block(block.kind, rest[0], block.line, block.end_line), heading, aside=True)
    elif not (_TALLY.match(text) or prose.is_placeholder(text) or _NO_TROUBLE.fullmatch(text)):
        found = _trouble(title, block, heading)
        if found.detail.get("issue") or not _is_field(block):
            yield found


def _is_field(block: Block) -> bool:
    name = prose.opens_with_field(block.text) or re.split("[:：]", block.text[:20])[0].lower()
    return name in (*_ISSUE, *_FIX) or bool(_BOOKKEEPING.fullmatch(name))


def _troubles(section: Section) -> Iterator[tuple[str, Block]]:
    blocks = [block for block in section.blocks if not _TALLY.match(block.text)]
    titled = [at for at, block in enumerate(blocks) if _is_title(block, blocks[at + 1 : at + 2])]
    is_own_title = _NUMBERED.match(section.heading) or not _GROUP.match(section.heading)
    if (
        blocks
        and len(section.headings) > 1
        and is_own_title
        and not any(_NUMBERED.match(blocks[at].text) for at in titled)
    ):
        if not prose.says_none(blocks[0].text):
            yield section.heading, prose.section_block(section, blocks)
        return
    preface = blocks[: titled[0]] if titled else blocks
    if preface and _is_field(preface[0]):
        starts = [
            at
            for at, b in enumerate(preface)
            if not at or prose.opens_with_field(b.text) == prose.opens_with_field(preface[0].text)
        ]
        for start, end in zip(starts, [*starts[1:], len(preface)], strict=True):
            yield "", prose.joined(preface[start], preface[start + 1 : end])
    else:
        for _, block in prose.statements(Section("", section.headings, section.line, preface)):
            if block.kind != "paragraph" or not titled:
                yield block.text if any(map(_is_field, block.children)) else "", block
    for start, end in zip(titled, [*titled[1:], len(blocks)], strict=False):
        yield (
            re.split(r"(?<=\*\*) (?=\*\*\w)", blocks[start].text)[0],
            prose.joined(blocks[start], blocks[start + 1 : end]),
        )


def _is_title(block: Block, following: list[Block]) -> bool:
    if _is_field(block) or prose.says_none(block.text):
        return False
    if block.kind == "paragraph" and block.text.startswith("**") and _NUMBERED.match(block.text):
        return True
    return any(map(_is_field, following))


def _trouble(title: str, block: Block, heading: str) -> Excerpt:
    text = block.whole()
    unmarked = {name.lower(): value for name, value in re.findall(r"(?m)^[ -]*(\w[\w ]{1,20}): (.+)", text)}
    fields = {**unmarked, **prose.fields_of(text), **{name.lower(): cell for name, cell in block.cells}}
    issue, fix = (next((fields[name] for name in names if fields.get(name)), "") for names in (_ISSUE, _FIX))
    if not fix and (mended := _MENDED.search(text)) and mended.start():
        issue, fix = issue or text[: mended.start()].rstrip(" —–-"), text[mended.start() :]
    if prose.is_blank(fix):
        fix = ""
    rule = re.search(r"(?:rule|regra) (\d)", title or text[:40], re.I)
    title = re.sub(r"^\W*?(?:\d+[.)] *)?(?:\[[^\]]{0,80}\] *)?(?=[\w`\"'(])", "", prose.plain(title), count=1)
    files = prose.file_paths(" ".join(fields.get(name, "") for name in ("files modified", "files", "file")))
    detail = {"title": title, "issue": issue, "fix": fix, "files": files, "rule": rule and rule[1]}
    return prose.excerpt("problem" if fix else "surprise", block, heading, "", **detail)


def _line_counter(text: str, first_line: int) -> Callable[[int], int]:
    """Gives the line of any position in `text`, without counting from the top each time."""
    ends = [match.start() for match in re.finditer("\n", text)]
    return lambda position: first_line + bisect_left(ends, position)


def _section_lines(text: str, name: str) -> Iterator[tuple[int, str]]:
    """The raw text under each heading that `name` matches, with its first line."""
    line_at = _line_counter(text, 1)
    for match in re.finditer(rf"^#{{2,3}} +(?:{name})\b.*\n((?:(?!## ).*\n?)*+)", text, re.I | re.M):
        body = re.sub(r"(?m)^(?:```.*|---+|<!--.*-->|#{3,} .*)[ \t]*$", "", match[1])
        yield line_at(match.start(1)), body


def uat_gaps(text: str, front: lenient_yaml.Value, document: Document) -> tuple[list[Excerpt], list[str]]:
    """The gaps of a UAT or VERIFICATION file, and what could not be read."""
    gaps, unread = [gap for gap in front.find("gaps") if gap.fields], []
    for line, body in _section_lines(text, "gaps"):
        line_at = _line_counter(body, line)
        # One gap at a time: people write prose between them.
        for listed in _LISTED_GAP.finditer(body):
            first = line_at(listed.start())
            value, faults = lenient_yaml.load(listed[0], first)
            if faults or _REFLOWED.search(" ".join(gap.get("truth") for gap in value.entries)):
                value, faults = _reflowed_gap(listed[0], first), []
            gaps += value.entries
            unread += faults
    excerpts = [found for gap in gaps if (found := _gap(gap))]
    if not gaps:
        for section in document.sections:
            if section.headings and re.fullmatch(r"\W*gaps\W*", section.headings[0], re.I):
                for title, block in _troubles(section):
                    excerpts += [] if _NO_TROUBLE.match(block.text) else _worth_keeping(title, block, "Gaps")
    return excerpts, unread


def _reflowed_gap(text: str, line: int) -> lenient_yaml.Value:
    """A gap that a Markdown formatter took for a paragraph, and ran its keys together."""
    parts = _GAP_KEY.split(" ".join(text.split()))
    last = line + text.rstrip().count("\n")
    pairs = reversed(list(zip(parts[1::2], parts[2::2], strict=True)))
    fields = {key.replace("_", "-"): lenient_yaml.Value(last, value.strip(' "[]|')) for key, value in pairs}
    return lenient_yaml.Value(line, entries=[lenient_yaml.Value(line, fields=fields)])


def _gap(gap: lenient_yaml.Value) -> Excerpt | None:
    truth, cause = gap.get("truth"), gap.get("root-cause")
    fix = gap.get("fix", "resolution", "fix-applied", "resolved-by", "fixed-by", "fixed-in")
    settled = gap.get("status").lower().startswith(_SETTLED)
    if settled and not fix:
        fix = gap.get("missing")
    parts = {"Expected": truth, "Found": gap.get("reason"), "Root cause": cause, "Fix": fix}
    parts = {name: value for name, value in parts.items() if not prose.is_placeholder(value)}
    if not parts:
        return None
    files = prose.file_paths(gap.get("artifacts"))
    issue = parts.get("Root cause") or parts.get("Found", "")
    block = Block("item", "\n".join(f"{name}: {value}" for name, value in parts.items()), gap.line, gap.end_line)
    fix = parts.get("Fix", "") if settled else ""
    title = f"Expected: {truth}" if "Expected" in parts else ""
    return prose.excerpt(
        "problem" if fix else "surprise", block, "Gaps", title=title, issue=issue, fix=fix, files=files
    )


def debug_note(text: str, front: lenient_yaml.Value, document: Document, title: str) -> list[Excerpt]:
    """A debug note's root cause; with its fix once the note says that the fix held."""
    found: dict[str, tuple[int, str]] = {}
    key = r"(?:^[-* ]*|(?-i:(?<= )(?=[a-z])))(root[_ ]cause|fix|verification|files[_ ]changed)\**:\**"
    for line, body in _section_lines(text, "resolution"):
        line_at = _line_counter(body, line)
        marks = list(re.finditer(key, body, re.I | re.M))
        for mark, end in zip(marks, [*(each.start() for each in marks[1:]), len(body)], strict=False):
            value = " ".join(body[mark.end() : end].split()).lstrip("|>- ").strip('"')
            found[mark[1].lower().replace("_", " ")] = line_at(mark.start()), value
    for section in document.sections:
        if section.blocks and (named := re.match(r"\W*(root cause|fix)\b", section.heading, re.I)):
            body = prose.joined(section.blocks[0], section.blocks[1:]).whole()
            found.setdefault(named[1].lower(), (section.line, body))
    (line, cause), (fix_line, fix) = found.get("root cause", (0, "")), found.get("fix", (0, ""))
    if prose.is_blank(cause):
        return []
    verified = found.get("verification", (0, ""))[1]
    status = front.get("status").lower()
    pending = prose.is_blank(verified) or re.match(r"\W*(?:pending|awaiting|not |empty)", verified, re.I)
    if prose.is_blank(fix) or not (status.startswith(_SETTLED) or not pending):
        fix = ""
    title = front.get("trigger") if " " in front.get("trigger") else title
    parts = (title, f"Root cause: {cause}", fix and f"Fix: {fix}")
    block = Block("item", "\n".join(filter(None, parts)), line, max(line, fix_line))
    files = prose.file_paths(found.get("files changed", (0, ""))[1])
    return [prose.excerpt("problem" if fix else "surprise", block, title=title, issue=cause, fix=fix, files=files)]
