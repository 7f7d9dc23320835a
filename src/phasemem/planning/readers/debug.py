"""A debug note: its symptom and root cause, its fix once the note says that the fix held, and what it ruled out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import debug_wording, eliminated, fault_words, gathered, problems
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block
from phasemem.planning.syntax.stretches import Labels, Part, Stretch, stretches

_OUTCOME = Labels(
    {
        "proposal": r"fix (?:plan|directions?|options)|(?:proposed|suggested|recommended)[_ ]fix|fix[_ ]direction",
        "cause": fault_words.CAUSE,
        "fix": fault_words.FIX,
        "resolution": r"resolution|resolved|resolução|outcome",
        "verification": r"verification|verified",
        "files": fault_words.FILES,
        "status": r"status",
        "patterns": r"error patterns",
        "other": r"commits?|date|oracle_type|why not caught|recurrence guard|generalizable lesson",
    },
    yaml_keys=True,
)
_SYMPTOMS = Labels(
    {
        "Actual": r"actual(?: behaviou?r)?|observed",
        "Errors": r"errors?(?:[_ ]messages?)?",
        "Expected": r"expected(?: behaviou?r)?",
        "other": r"reproduction|repro|started|timeline|timestamp",
    },
    yaml_keys=True,
)
_SYMPTOM_HEADING = regex(rf"\W*(?:{fault_words.SYMPTOM}|(?:the )?problem|issue\W*$|bug report)", re.I)
#: The fields under these are guesses made on the way.
_ON_THE_WAY = regex(r"\W*(?:current focus|evidence|eliminated|hypothes|prior|related)", re.I)
_SOLVED_HEADING = regex(r"\W*(?:gelöst|resolved|solved|fixed|fix applied)\b", re.I)
_APPLIED = regex(r"\W*(?:applied|fixed|resolved|done|verified)\b", re.I)
_PART_CHARS = 1200
_SUBJECT_CHARS = 200
_MOST_FILES = 20
#: Of those that a note names on the way, where its outcome names none.
_MOST_GUESSED_FILES = 3


def read(source: Source) -> Cuttings:
    first = debug_wording.first_wording(source)
    if not source.is_tidy:
        return Cuttings([first] if first else [])
    sections = list(stretches(source.body))
    if not first and (known := list(_knowledge_base(source, sections))):
        return Cuttings(known)

    trigger = source.front.get("trigger")
    title = trigger if " " in trigger else source.title
    fields = _outcome(sections)
    symptoms = list(_symptoms(sections))
    trouble = _trouble(source, title, fields, symptoms)
    if first:
        trouble = _under_first_id(trouble, first)
    subject = title or next((part.text for part in symptoms), "")
    rejected = [
        _rejected(each, subject, fields.get("cause", Part()))
        for section in sections
        for each in eliminated.in_stretch(section)
    ]
    return Cuttings([trouble, *rejected] if trouble else rejected)


def _outcome(sections: list[Stretch]) -> dict[str, Part]:
    """By role. A field under Resolution counts first, then a section with such a heading, then any field."""
    resolved: dict[str, Part] = {}
    headed: dict[str, Part] = {}
    loose: dict[str, Part] = {}
    for section in sections:
        if any(map(_ON_THE_WAY.match, section.headings[-2:])):
            continue
        role = _OUTCOME.role_of(section.heading)
        fields = _OUTCOME.first_of_each(section.prose)
        if role == "resolution" and "cause" not in fields:
            # They may be YAML in a code block.
            fields = _OUTCOME.first_of_each(section.typed) | fields
        lead = fields.pop("lead", Part())
        if role == "resolution":
            resolved |= fields
        else:
            loose = fields | loose
        # What stands under a subheading tells of the heading above, where that has no text of its own.
        role = role or next(filter(None, map(_OUTCOME.role_of, section.headings[-2:-1])), "")
        if told := lead or (role != "resolution" and section.prose.part()):
            headed.setdefault(role, told)
        if _SOLVED_HEADING.match(section.heading):
            headed["status"] = Part("resolved")
            if role == "fix" and lead:
                # It was added afterwards, and says which of the proposals was taken.
                resolved["fix"] = lead
    return {role: part for role, part in (loose | headed | resolved).items() if not prose.says_none(part.text)}


def _symptoms(sections: list[Stretch]) -> Iterator[Part]:
    """What was seen, then the error messages, then what was expected."""
    found: dict[str, Part] = {}
    for section in sections:
        role = _SYMPTOMS.role_of(section.heading)
        if role and not any(map(_ON_THE_WAY.match, section.headings)):
            found.setdefault(role, section.typed.part())
        elif _SYMPTOM_HEADING.match(section.heading):
            found = _SYMPTOMS.first_of_each(section.typed) | found
    for role in ("lead", "Actual", "Errors", "Expected"):
        part = found.get(role, Part())
        if part and not (role == "Errors" and prose.says_none(part.text)):
            text = gathered.shortened(part.text, _PART_CHARS)
            yield part._replace(text=text if role == "lead" else f"{role}: {text}")


def _trouble(source: Source, title: str, fields: dict[str, Part], symptoms: list[Part]) -> Excerpt | None:
    cause = fields.get("cause", Part())
    fix = _fix(source, fields)
    if not cause and not (fix and symptoms):
        return None
    issue = cause or symptoms[0]
    issue_text = gathered.shortened(issue.text, _PART_CHARS)
    fix_text = gathered.shortened(fix.text, _PART_CHARS)
    lines = (title, f"Root cause: {issue_text}" if cause else issue_text, fix_text and f"Fix: {fix_text}")
    files = fault_words.files_listed(fields.get("files", Part()).text) or fault_words.files_in(
        f"{fix.text} {cause.text}"
    )
    if not files:
        files = fault_words.files_in(source.body)[:_MOST_GUESSED_FILES]
    return problems.excerpt(
        Block("item", "\n".join(filter(None, lines)), issue.line, issue.end_line),
        title=title,
        issue=issue_text,
        symptom=" ".join(part.text for part in symptoms),
        cause=cause and issue_text,
        fix=fix_text,
        files=files[:_MOST_FILES],
        gathered_from=gathered.places([issue, fix, *symptoms]),
    )


def _fix(source: Source, fields: dict[str, Part]) -> Part:
    status = fields.get("status", Part()).text
    resolution = fields.get("resolution", Part())
    is_closed = problems.is_settled(source.front.get("status")) or _APPLIED.match(status)
    if is_closed or _APPLIED.match(resolution.text):
        in_front = [Part(each.words(), each.line, each.end_line) for each in source.front.find("fix", "resolution")]
        return next(filter(None, (fields.get("fix"), resolution, *in_front, fields.get("proposal"))), Part())
    if debug_wording.has_held(source, fields.get("verification", Part()).text):
        return fields.get("fix", Part())
    return Part()


def _under_first_id(trouble: Excerpt | None, first: Excerpt) -> Excerpt:
    """Rulings and forgettings name an item's id, so what is newly understood goes into its detail."""
    if trouble is None:
        return first
    if trouble.kind == ItemKind.PROBLEM and first.kind != ItemKind.PROBLEM:
        detail = {**trouble.detail, gathered.READ_BEFORE_AS: (first.kind, first.text)}
        return replace(trouble, line=first.line, end_line=max(first.end_line, trouble.end_line), detail=detail)
    return replace(first, detail={**trouble.detail, **first.detail, "cause": first.detail["issue"]})


def _rejected(found: eliminated.Eliminated, subject: str, cause: Part) -> Excerpt:
    subject = gathered.shortened(subject, _SUBJECT_CHARS)
    lines = (subject, f"Not the cause: {found.hypothesis}", found.evidence and f"Evidence: {found.evidence}")
    return prose.excerpt(
        ItemKind.REJECTED,
        Block("item", "\n".join(filter(None, lines)), found.where.line, found.where.end_line),
        subject=subject,
        options=[found.hypothesis],
        why=found.evidence,
        chosen=gathered.shortened(cause.text, _PART_CHARS),
        eliminated=True,
        gathered_from=gathered.places([found.where, cause]),
    )


def _knowledge_base(source: Source, sections: list[Stretch]) -> Iterator[Excerpt]:
    """GSD's list of resolved notes, which has a section for each."""
    is_so_titled = "knowledge base" in source.document.title.lower()
    for section in sections:
        fields = _OUTCOME.first_of_each(section.prose)
        if not ("cause" in fields and "fix" in fields and (is_so_titled or "patterns" in fields)):
            continue
        title = re.sub(r"^[\w-]+ (?:—|–|--?) ", "", section.heading)
        cause = fields["cause"].text
        fix = fields["fix"].text
        text = f"{title}\nRoot cause: {cause}\nFix: {fix}"
        yield problems.excerpt(
            Block("item", text, section.line, section.prose.part().end_line),
            title=title,
            issue=cause,
            symptom=fields.get("patterns", Part()).text,
            cause=cause,
            fix=fix,
            files=fault_words.files_listed(fields.get("files", Part()).text),
        )
