"""What an item is worth to a later planner, whatever its subject."""

import re

from phasemem.kinds import DrawerKind, ItemKind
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
_SETTLED_BY_A_PERSON = (DrawerKind.CONTEXT, DrawerKind.DOCUMENT, DrawerKind.INSTRUCTIONS)
_SHORT_CHARS = 40


def is_chore(item: Item) -> bool:
    """Whether an item is about tooling, or about how one plan was run."""
    opening = _opening(item)
    return bool(_CHORE.search(opening) or _PROCESS.search(opening))


def is_about_tooling(item: Item) -> bool:
    return bool(_CHORE.search(_opening(item)))


def worth(item: Item) -> float:
    """In standard deviations of relevance: what an item of a lower worth must make up for."""
    if item.kind in (ItemKind.PROBLEM, ItemKind.SURPRISE):
        return _worth_of_trouble(item)
    opening = _opening(item)
    value = 0.0
    if _PROCESS.search(opening):
        value -= 0.8
    if len(item.text) < _SHORT_CHARS:
        value -= 1.0
    if " " not in opening and opening.isascii():
        value -= 2.0
    if item.kind == ItemKind.DECISION:
        if item.artifact in _SETTLED_BY_A_PERSON:
            value += 1.5
        if item.detail.get("carried"):
            value -= 1.0
    elif item.detail.get("headline") or item.kind == ItemKind.NOTE:
        value += 1.5
    return value


def _worth_of_trouble(item: Item) -> float:
    opening = _opening(item)
    value = 0.0
    if item.detail.get("issue"):
        value += 0.7
    if item.artifact != DrawerKind.SUMMARY:
        value += 1.0
    if item.detail.get("aside"):
        value -= 1.0
    if _CHORE.search(opening):
        value -= 1.5
    if _PROCESS.search(opening):
        value -= 1.0
    return value


def _opening(item: Item) -> str:
    detail = item.detail
    if detail.get("issue"):
        return f"{detail.get('title', '')} {detail['issue'][:200]}"
    return item.text[:300]
