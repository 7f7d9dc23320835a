"""Items and phases as the page's lists show them."""

from dataclasses import replace
from typing import Any

from phasemem.kinds import PhaseKind
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Item, Phase
from phasemem.text import quoting

_PREVIEW_CHARS = 320
_PROBLEM_PART_CHARS = 200
#: The parts of a problem that a preview shows, each with its Markdown.
_PROBLEM_PARTS = {"title": "**{}**", "issue": "{}", "fix": "**Fix:** {}"}


def shortened(item: Item) -> Item:
    return replace(item, text=_preview(item))


def _preview(item: Item) -> str:
    """A problem as its issue and its fix, without its bookkeeping."""
    if not item.detail.get("issue"):
        return _with_bold_title(item, quoting.cut(item.text, _PREVIEW_CHARS))
    lines = []
    for name, form in _PROBLEM_PARTS.items():
        if text := item.detail.get(name):
            lines.append(form.format(quoting.cut(quoting.one_line(text), _PROBLEM_PART_CHARS)))
    return "\n".join(lines)


def _with_bold_title(item: Item, text: str) -> str:
    first_line, _, rest = text.partition("\n")
    if item.detail.get("title") and rest and "*" not in first_line:
        return f"**{first_line}**\n{rest}"
    return text


def of_phase(view: Knowledge, phase: Phase) -> dict[str, Any]:
    return {
        "dir": phase.dir,
        "name": phase.name,
        "title": title_of(phase),
        "date": phase.date,
        "present": phase.present,
        "label": label_of(phase),
        "place": view.position[phase.key],
    }


def title_of(phase: Phase) -> str:
    """A quick task's title is made from its folder's name, and so repeats its number."""
    if phase.kind != PhaseKind.QUICK:
        return phase.title
    return phase.title.removeprefix(f"{phase.number.replace('-', ' ')} ")


def label_of(phase: Phase) -> str:
    return phase.short_name.removeprefix("phase ")
