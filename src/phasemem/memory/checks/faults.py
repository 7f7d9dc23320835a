"""The faults that quick tasks and debug notes dealt with, as the words by which a plan is compared with them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.checks.plans import CODE_NAME
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text.likeness import spelled

#: What a fix took away, which is the faulty code.
_TAKEN_AWAY = regex(
    r"\b(?:replac\w+|remov\w+|dropp\w+|delet\w+|instead of|rather than) (.{1,150}?)(?= with | by | so |[.;,] |$)"
    r"|\bfrom (.{1,80}?) to ",
    re.I,
)
#: A task that works off a list has no one fault for a plan to bring back.
_BUNDLE = regex(r"review-(?:fix|comm|feed)|findings|-gaps\b", re.I)
_MOST_FILES = 12
_FILE_NAME = regex(
    r"(?<![\w./-])[\w./-]{1,200}\.(?:py|[cm]?[jt]sx?|rb|erb|go|rs|java|kt|cs|php|html|css|ya?ml|toml|json|md)\b"
)
_PART_CHARS = 600
_SYMPTOM_CHARS = 400
_BACKGROUND_KINDS = (ItemKind.GOAL, ItemKind.DELIVERY, ItemKind.DECISION, ItemKind.PATTERN, ItemKind.PROBLEM)
_MOST_BACKGROUND_TEXTS = 1500
_BACKGROUND_CHARS = 300


@dataclass(frozen=True, slots=True)
class Fault:
    item: Item
    #: What a plan that knows of it calls it: its task's id, or its note's name.
    cited_as: str
    file_names: frozenset[str]
    #: With their weights. A word that only the fix has counts half.
    words: dict[str, float]
    weight: float
    #: The names from the code that came with the fix.
    names_of_fix: frozenset[str]


def words_of(text: str) -> frozenset[str]:
    """Stems, and each name from the code once more in one piece. A file's name says where, and not what."""
    text = _FILE_NAME.sub(" ", text)
    return frozenset(spelled(text)).union(CODE_NAME.findall(text))


class Faults:
    """Get it with `view.derived(Faults)`."""

    def __init__(self, view: Knowledge) -> None:
        self._view = view
        self.by_id = {row.item.id: self._fault(row.item) for row in view.rows if self._is_fault(row.item)}
        #: The ids of the faults that have a word.
        self.holders: dict[str, list[str]] = defaultdict(list)
        for fault in self.by_id.values():
            for word in fault.words:
                self.holders[word].append(fault.item.id)

    def weight(self, words: Iterable[str]) -> float:
        return math.fsum(self._weights.get(word, 1) for word in words)

    def heaviest(self, words: Iterable[str]) -> str:
        return max(words, key=lambda word: (self._weights.get(word, 1), word))

    @cached_property
    def _weights(self) -> dict[str, float]:
        """1 for a word that at most one of the project's items has, falling towards 0 for one that all have."""
        texts = [row.item.text for row in self._view.written if row.item.kind in _BACKGROUND_KINDS]
        sample = [text[:_BACKGROUND_CHARS] for text in texts[:: len(texts) // _MOST_BACKGROUND_TEXTS + 1]]
        spelled(" ".join(sample))  # Stemming is far faster all at once.
        holders = Counter(word for text in sample for word in words_of(text))
        return {word: (1 - math.log(count, len(sample) + 8)) ** 2 for word, count in holders.items()}

    def _is_fault(self, item: Item) -> bool:
        if item.kind != ItemKind.PROBLEM:
            return False
        if "is_task" not in item.detail:
            return item.artifact == DrawerKind.DEBUG
        task = self._view.phase(item.phase_key)
        return bool(task and not _BUNDLE.search(task.name)) and len(item.detail.get("files", ())) <= _MOST_FILES

    def _fault(self, item: Item) -> Fault:
        detail = item.detail
        fix = detail["fix"][:_PART_CHARS]
        told = [detail.get(part, "")[:_PART_CHARS] for part in ("title", "issue")]
        told.append(detail.get("symptom", "")[:_SYMPTOM_CHARS])
        told += ("".join(groups) for groups in _TAKEN_AWAY.findall(fix))
        of_trouble = words_of(" ".join(told))
        of_fix = words_of(fix) - of_trouble
        # Often only a task's PLAN says what was wrong.
        goals = " ".join(each.text for each in self._view.written_of(item.phase_key) if each.kind == ItemKind.GOAL)
        words = {word: self.weight([word]) / 2 for word in of_fix | words_of(goals[:_PART_CHARS])}
        words |= {word: self.weight([word]) for word in of_trouble}
        return Fault(
            item=item,
            cited_as=self._cited_as(item),
            file_names=frozenset(path.rpartition("/")[2] for path in detail.get("files", ())),
            words=words,
            weight=math.fsum(words.values()),
            names_of_fix=of_fix.intersection(CODE_NAME.findall(fix)),
        )

    def _cited_as(self, item: Item) -> str:
        """A bare number or a single word would be found in any plan."""
        phase = self._view.phase(item.phase_key)
        names = (phase.number, phase.name) if phase else ()
        return next((name for name in names if "-" in name), item.id)
