"""What an item is worth to a later planner, whatever its subject."""

import re

from phasemem.model import Item

#: How the work was run, which ends with its phase.
_PROCESS = re.compile(
    r"\b(?:this phase|this plan|the plan(?:'s)?\b|plan \d|task \d|wave \d|acceptance criteri|tdd\b"
    r"|red (?:state|phase|gate)|checkpoint|discretion)",
    re.I,
)
#: Tooling friction that says nothing about the product.
_CHORE = re.compile(
    r"\b(?:lint\w*|ruff|eslint|prettier|rubocop|mypy|noqa|formatt(?:er|ing)|unused (?:import|variable)|import order"
    r"|pre-commit|worktree|sandbox|grep|docstring|pre-?existing|typo|line.length|not installed)\b",
    re.I,
)


def is_chore(item: Item) -> bool:
    """Whether an item is about tooling, or about how one plan was run."""
    opening = _opening(item)
    return bool(_CHORE.search(opening) or _PROCESS.search(opening))


def _opening(item: Item) -> str:
    detail = item.detail
    return f"{detail.get('title', '')} {detail['issue'][:200]}" if detail.get("issue") else item.text[:300]


def worth(item: Item) -> float:
    """In standard deviations of relevance: what an item of a lower worth must make up for."""
    opening, detail = _opening(item), item.detail
    if item.kind in ("problem", "surprise"):
        value = 0.7 * bool(detail.get("issue")) + 1.0 * (item.artifact != "summary") - 1.0 * bool(detail.get("aside"))
        return value - 1.5 * bool(_CHORE.search(opening)) - 1.0 * bool(_PROCESS.search(opening))
    value = -0.8 * bool(_PROCESS.search(opening)) - 1.0 * (len(item.text) < 40)
    value -= 2.0 * (" " not in opening and opening.isascii())
    if item.kind == "decision":
        return (
            value + 1.5 * (item.artifact in ("context", "document", "instructions")) - 1.0 * bool(detail.get("carried"))
        )
    return value + 1.5 * bool(detail.get("headline")) + 1.5 * (item.kind == "note")
