"""What an item is worth to a later planner, whatever its subject."""

import re

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.model import Item
from phasemem.patterns import regex

#: How the work was run, which ends with its phase.
_PROCESS = regex(
    r"\b(?:this phase|this plan|the plan(?:'s)?\b|plan \d|task \d|wave \d|acceptance criteri|tdd\b"
    r"|red (?:state|phase|gate)|checkpoint|discretion)",
    re.I,
)
_HINTS_OF_PROCESS = ("phase", "plan", "task", "wave", "criteri", "tdd", "red ", "checkpoint", "discretion")
#: Tooling friction that says nothing about the product.
_CHORE = regex(
    r"\b(?:lint\w*|ruff|eslint|prettier|rubocop|mypy|noqa|formatt(?:er|ing)|unused (?:import|variable)|import order"
    r"|pre-commit|worktree|sandbox|grep|docstring|pre-?existing|typo|line.length|not installed)\b",
    re.I,
)
_SETTLED_BY_A_PERSON = (DrawerKind.CONTEXT, DrawerKind.PROJECT, DrawerKind.DOCUMENT, DrawerKind.INSTRUCTIONS)
_SHORT_CHARS = 40
#: What an executor says of the run itself: its tasks, commits and gates.
_HOW_IT_WAS_RUN = regex(
    r"\b(?:tasks? \d|waves? \d|acceptance criteri|tdd\b|red (?:state|phase|gate|commit)|red/green|checkpoint:"
    r"|(?:single|one|same|separate|atomic) commits?\b|committed (?:together|separately)|auto-approved"
    r"|(?:executed|followed) (?:the plan )?(?:exactly )?as (?:written|planned|specified)|plan order)",
    re.I,
)
_HOW_IT_WAS_RUN_CHARS = 120
_THIS_PHASE = r"(?:this (?:phase|plan)|(?:nesta|desta) fase|本阶段)"
#: A decision that limits itself to its own phase, as in "No schema changes in this phase".
_FOR_ONE_PHASE = regex(
    rf"\b(?:for|during|throughout|only in) {_THIS_PHASE}|{_THIS_PHASE} (?:only|is|does not|doesn't|will not|won't)\b"
    rf"|\b(?:no|not|nothing)\b[^.;:—]{{0,80}}\b{_THIS_PHASE}",
    re.I,
)
_SENTENCE_END = regex(r"(?<=[.;!?。；])\s")
_ORDER_OF_WORK = regex(
    r"\b(?:plan|wave|commit|task)s? (?:structure|order\w*|sequenc\w+|split|granularity|breakdown|decomposition)", re.I
)


def is_settled_by_a_person(item: Item) -> bool:
    return item.kind == ItemKind.DECISION and item.artifact in _SETTLED_BY_A_PERSON


def ended_with_its_phase(item: Item) -> bool:
    """Whether it held for one phase only, or tells how a plan was run. In doubt, it did not."""
    if item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT:
        sentences = _SENTENCE_END.split(item.text.strip())
        # A further sentence may say something that lasts, unless the first has set the limit for all.
        is_limited = _FOR_ONE_PHASE.search(sentences[0]) and len(sentences) <= 2
        return bool(is_limited or _ORDER_OF_WORK.search(item.heading))
    if item.artifact != DrawerKind.SUMMARY or item.detail.get("is_task"):
        return False
    said = item.detail.get("title") or item.text.partition("\n")[0][:_HOW_IT_WAS_RUN_CHARS]
    return bool(_HOW_IT_WAS_RUN.search(said) or _FOR_ONE_PHASE.search(said) or item.detail.get("aside"))


def is_a_tag(item: Item) -> bool:
    """Whether it is a lone name such as `clean-break-rename`, which tells nobody anything."""
    return item.artifact == DrawerKind.SUMMARY and " " not in item.text and item.text.isascii()


def tool_of(item: Item) -> str:
    """The word by which trouble is known to be about tooling; empty when it is not."""
    found = _CHORE.search(_opening(item))
    return found[0].lower() if found else ""


def is_chore(item: Item) -> bool:
    """Whether an item is about tooling, or about how one plan was run."""
    opening = _opening(item)
    return bool(_CHORE.search(opening) or _is_on_process(opening))


def is_about_tooling(item: Item) -> bool:
    return bool(_CHORE.search(_opening(item)))


def worth(item: Item) -> float:
    """In standard deviations of relevance: what an item of a lower worth must make up for."""
    if item.kind in (ItemKind.PROBLEM, ItemKind.SURPRISE):
        return _worth_of_trouble(item)
    opening = _opening(item)
    value = 0.0
    if _is_on_process(opening):
        value -= 0.8
    if len(item.text) < _SHORT_CHARS:
        value -= 1.0
    if is_a_tag(item):
        value -= 2.0
    if item.kind == ItemKind.DECISION:
        if is_settled_by_a_person(item):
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
    if item.artifact != DrawerKind.SUMMARY or item.detail.get("is_task"):
        value += 1.0
    if item.detail.get("aside"):
        value -= 1.0
    if _CHORE.search(opening):
        value -= 1.5
    if _is_on_process(opening):
        value -= 1.0
    return value


def _opening(item: Item) -> str:
    detail = item.detail
    if detail.get("issue"):
        return f"{detail.get('title', '')} {detail['issue'][:200]}"
    return item.text[:300]


def _is_on_process(opening: str) -> bool:
    """This is asked of every item that is weighed, and looking for the hints is many times quicker."""
    return any(map(opening.lower().__contains__, _HINTS_OF_PROCESS)) and bool(_PROCESS.search(opening))
