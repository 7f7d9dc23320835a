"""How several commands word the same things for a person."""

from collections.abc import Iterable

from phasemem.model import OUTCOMES, Capture, Item, Replacement, Synced
from phasemem.text import code_marks, quoting

_BRIEF_LINE_CHARS = 200


def shortened(text: str, most_chars: int) -> str:
    return quoting.cut(quoting.one_line(text), most_chars)


def cited(item: Item) -> str:
    """An item's citation, with what has become of it."""
    parts = [item.citation]
    if item.valid_to:
        parts.append(f"ended {item.valid_to}")
    if item.superseded_by:
        parts.append(f"superseded by {item.superseded_by}")
    if item.amended_by:
        parts.append(f"amended by {' and '.join(item.amended_by)}")
    return f"[{', '.join(parts)}]"


def cited_with_place(item: Item) -> str:
    """As `cited`, and then its file and line if it comes from a file."""
    if not item.source:
        return cited(item)
    return f"{cited(item)} {item.source}:{item.line}"


def brief_line(item: Item) -> str:
    return f"{shortened(item.text, _BRIEF_LINE_CHARS)} {cited(item)}"


def code_lines(item: Item) -> list[str]:
    """A line on the code that it names, if any of that has moved or gone."""
    marks = code_marks.marks([item])
    return [f"Code: {quoting.one_line(marks)}"] if marks else []


def possible_reversal(pair: Replacement) -> str:
    newer = brief_line(pair.new) if pair.new else ""
    return f"Newer: {newer}\nPossibly replaced: {brief_line(pair.old)}"


def waiting_for_review(count: int, tokens: int) -> str:
    phases = "1 phase or task waits" if count == 1 else f"{count} phases and tasks wait"
    return f"{phases} for a review, at a cost of about {round(tokens, -2):,} tokens at most"


def refusal_lines(results: Iterable[Capture]) -> list[str]:
    return [f"refused {each.source or 'the text'}: {each.reason}" for each in results if each.outcome == "refused"]


def sync_lines(result: Synced) -> list[str]:
    counts = ", ".join(f"{getattr(result, outcome)} {outcome}" for outcome in OUTCOMES)
    summary = f"{counts}; {result.embedded} items embedded"
    if result.mirrored:
        summary += f"; {result.mirrored} changes mirrored"
    return [summary, *refusal_lines(result.refusals)]
