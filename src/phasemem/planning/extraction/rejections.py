"""What was considered and not chosen, as an item that says which was which."""

import re
from dataclasses import dataclass
from typing import Any

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block

_OPTION = r"could use|alternative|option|avoid|do not|don't|anti|feature|technolog|librar|item|exclu|what|rejected"
_WHY_NOT = r"why.{0,20}(?:\bnot\b|avoid|problem|reject|wrong|bad|exclu|harm)"
_WHY = (
    r"why(?!.{0,20}(?:request|tempt|seem|appeal|attract|want))|trade|reason|rationale|problem|motivo|por ?qu|原因|理由"
)
_INSTEAD = r".{0,20}instead$|.{0,12}alternative|better|recommend|chosen|selected"
#: In a table that has this column, "Alternative" is what was not chosen. In any other it is what to do instead.
_STANDARD = r"instead of|recommend|chosen|our choice|standard|selected|em vez de"
#: After "Not chosen", the "No" of "No mobile app" would say the opposite.
_NEGATION = regex(r"^(?:no (?!longer)|(?:do not|don['’]t) (?:use|add) )", re.I)
#: Some tables are filled in the other way round.
_WON = regex(r"[(*](?:recommended|chosen|selected|preferred)\b", re.I)
_PREFERS = regex(r"(?<!not )(?<!n't )\b(?:prefers?|recommends?|picks|chose|go with) ([^.;:,]{1,30})", re.I)
#: A trade-off is about the alternative, and so is a verdict that opens it.
_OPENS_AS_WON = regex(r"[*_]*(?:preferred|recommended|chosen|selected)(?: alternative| option)?[*_]*(?:\.|$)", re.I)
_WORD = regex(r"\w{4,}")
_LOST = regex(r"\(rejected\b", re.I)


@dataclass(frozen=True, slots=True)
class Rejection:
    options: tuple[str, ...]
    why: str = ""
    chosen: str = ""
    subject: str = ""


def excerpt(rejection: Rejection, place: Block, heading: str, verdict: str = "Not chosen", **more: Any) -> Excerpt:
    """`place` gives the lines. `verdict` opens the line of the options."""
    why = entries.shortened(rejection.why, 2 * entries.PART_CHARS)
    why_label = "Trade-off" if rejection.chosen else "Why"
    text = entries.lines(
        ("", rejection.subject),
        (verdict, "; ".join(rejection.options)),
        ("Chosen instead", rejection.chosen),
        (why_label, why),
    )
    detail = {"subject": rejection.subject, "options": list(rejection.options), "why": why, "chosen": rejection.chosen}
    detail |= {key: value for key, value in more.items() if value}
    return Excerpt(ItemKind.REJECTED, text, place.line, place.end_line, heading=heading, detail=detail)


def excluded(block: Block) -> Rejection | None:
    """From a bullet or a row that opens with what is ruled out. None where it is empty or struck through."""
    if block.kind != "row":
        name, why = entries.named(block.whole())
        return _checked(block.text, Rejection((_NEGATION.sub("", name),), why))
    cells = [(name, value) for name, value in block.cells if name.strip("*# ").lower() not in ("", "id", "no.")]
    if not cells:
        return None
    option = cells[0][1]
    others = Block("row", "", block.line, block.line, cells=tuple(cells[1:]))
    why = entries.cell(others, _WHY_NOT, _WHY)
    instead = entries.cell(others, _INSTEAD)
    if not why and len(cells) == 2 and not instead:
        why = cells[1][1]
    return _checked(option, Rejection((_NEGATION.sub("", entries.title(option)),), why, _short(instead)))


def compared(row: Block) -> Rejection | None:
    """From a row that sets an alternative beside the choice."""
    chosen = entries.cell(row, _STANDARD)
    option = entries.cell(row, _OPTION)
    if not option or _WON.search(option) or _LOST.search(chosen):
        return None
    why = entries.cell(row, _WHY_NOT, _WHY, "when")
    if _OPENS_AS_WON.match(why) or _is_preferred(option, chosen, why):
        return None
    subject = entries.title(entries.cell(row, "category|area|concern|need"))
    return _checked(option, Rejection((entries.title(option),), why, _short(chosen), subject))


def _is_preferred(option: str, chosen: str, why: str) -> bool:
    """Whether the trade-off says to take the alternative after all, as in "We prefer the cache"."""
    option_words = set(_WORD.findall(option.lower()))
    chosen_words = set(_WORD.findall(chosen.lower()))
    preferred = set(_WORD.findall(" ".join(_PREFERS.findall(why)).lower()))
    return bool(preferred & (option_words - chosen_words)) and not preferred & (chosen_words - option_words)


def _short(chosen: str) -> str:
    if prose.is_blank(chosen):
        return ""
    return entries.title(chosen)


def _checked(written: str, rejection: Rejection) -> Rejection | None:
    if entries.is_empty(written) or entries.is_struck(written) or prose.is_placeholder(rejection.options[0]):
        return None
    return rejection
