"""For whoever checks or executes a plan: the trouble that it may meet, and the decisions on what it touches."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind
from phasemem.memory.code.marking import with_former_paths
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.files import Files
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import NO_PHASE
from phasemem.memory.ranking import weights, worth
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall.action import file_worth, work
from phasemem.memory.recall.action.page import BINDING, TROUBLE
from phasemem.memory.recall.action.record import FOUND_AFTERWARDS, Record, is_a_trap
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase
from phasemem.planning.syntax import references
from phasemem.text.likeness import terms


@dataclass(frozen=True, slots=True)
class _TroubleWeights:
    """What makes earlier trouble likely to come back in a plan. docs/benchmarks.md has the method."""

    #: The share of its words that the plan has, the rare ones counting for more.
    words: float = 1.6
    #: Functions, files and libraries that both name.
    names: float = 0.6
    #: The plan runs a program that it names.
    tool: float = 0.7
    #: The plan changes a file of its fix; or some of those that its own plan changed; or files of that type.
    file: float = 0.5
    neighbouring_files: float = 1.1
    file_type: float = 0.95
    #: It is with a linter or the like; or with the worktree, the shell or what is installed.
    tooling: float = 1.05
    surroundings: float = 0.5
    #: The log of how many phases met it, and of how many have passed since.
    times: float = 0.2
    age: float = -0.5
    #: A reviewer or a verifier found it in finished work. It did not hold an executor up.
    found_afterwards: float = -1.2


_WEIGHTS = _TroubleWeights()
#: So many of the best are counted for how often they came.
_COUNTED = 40
#: Trouble that ranks lower than this seldom comes back.
_MOST_TROUBLES = 8
#: Beside those that the plan cites.
_MOST_UNCITED = 4
_CITED = 10
#: Trouble is on a plan's subject with this share of its words; or this, beside a file or a name.
_SAME_SUBJECT = 0.5
_SAME_SUBJECT_AND_CODE = 0.25
#: A decision on one of the plan's files needs this share of its words in the plan; one with a shared name, this.
_DECISION_ON_FILE = 0.45
_DECISION_BY_NAME = 0.7
_MOST_NAMED = 3


def on_plan(space: Workspace, view: Knowledge, source: str, text: str) -> dict[str, Iterable[Entry]]:
    """`source` need not be a file that is filed."""
    phase = next((entry.phase for entry in view.survey.entries if entry.artifact.source == source), None)
    phase = view.phase(phase.key) if phase and phase.kind != PhaseKind.FILE else None
    plan = _Plan(space, view, phase, source, text)
    return {TROUBLE: islice(plan.troubles(), _MOST_TROUBLES), BINDING: plan.decisions()}


class _Plan:
    def __init__(self, space: Workspace, view: Knowledge, phase: Phase | None, source: str, text: str) -> None:
        self._view = view
        self._phase = phase
        self._text = text
        self._work = work.of_plan(text)
        self._words = frozenset(self._work.words)
        paths = with_former_paths(space, self._work.files)
        self._file_names = {posixpath.basename(path) for path in chain.from_iterable(paths.values())}
        self._extensions = self._work.extensions
        self._code_names = self._work.names - self._file_names
        self._record = view.derived(Record)
        self._before = Before(view, phase)
        self._own_summary = re.sub(r"PLAN(?=[^/]*$)", "SUMMARY", source)
        files = view.derived(Files)
        #: By an item's id, one of the plan's files that it speaks of.
        self._on_files = {
            item.id: path
            for path in reversed(self._work.files)
            for item in (*files.items_naming(paths[path]), *files.items_listing(paths[path]))
        }
        earlier = [each.key for each in view.phases if each.key in self._before.phase_keys]
        self._ages = self._phases_since(earlier)

    def _phases_since(self, keys: list[str]) -> dict[str, int]:
        ages = {}
        passed = 0
        for phase in filter(None, map(self._view.phase, reversed(keys))):
            ages[phase.key] = passed
            passed += phase.kind == PhaseKind.PHASE
        return ages

    def _is_known(self, item: Item) -> bool:
        """What came before, and what the phase's other plans have reported. An executor reads the CONTEXT itself."""
        if self._before.is_own(item):
            return item.artifact == DrawerKind.SUMMARY and (item.source or "") < self._own_summary
        return self._before.holds(item)

    def troubles(self) -> Iterator[Entry]:
        record = self._record
        known = [item for item in record.troubles if self._is_known(item) and not item.detail.get("aside")]
        tools = {item.id: self._tools_in(item) for item in known}
        holders = Counter(tool for named in tools.values() for tool in named)
        signals = {
            item.id: self._signals(item, min((holders[tool] for tool in tools[item.id]), default=0)) for item in known
        }

        def lateness(item: Item) -> tuple[float, str]:
            return -round(weights.summed(_WEIGHTS, signals[item.id]), 4), item.id

        best = sorted(known, key=lateness)[:_COUNTED]
        for item in best:
            times = [each for each in record.recurrence.times(item) if self._is_known(each)]
            signals[item.id]["times"] = math.log(len(times) or 1)
        likely = [
            item for item in sorted(best, key=lateness) if _may_come_back(item, signals[item.id]) or self._broke(item)
        ]
        return record.folded(((item, self._reason(item, tools[item.id])) for item in likely), self._before)

    def _broke(self, trouble: Item) -> bool:
        """Whether it is an important fault of one of the plan's files, whatever the plan means to do there."""
        path = self._on_files.get(trouble.id)
        return bool(path and file_worth.of_fault(trouble, path, self._file_names) >= file_worth.A_REAL_BUG)

    def _tools_in(self, trouble: Item) -> list[str]:
        return sorted(self._work.tools & self._record.traits(trouble).programs)

    def _signals(self, trouble: Item, holders_of_tool: int) -> dict[str, float]:
        traits = self._record.traits(trouble)
        kin = self._record.kin
        beside = self._view.shelf_of(trouble).outline.files
        return {
            "words": kin.weight(traits.words & self._words) / (kin.whole_weight(traits.words) + 1),
            "names": math.log1p(len(traits.names & self._work.names)),
            # A program that much trouble names says less.
            "tool": holders_of_tool and holders_of_tool**-0.3,
            "file": trouble.id in self._on_files,
            "neighbouring_files": len(self._file_names & traits.neighbours) / (len(beside) + 1),
            "file_type": not traits.file_types.isdisjoint(self._extensions),
            "tooling": traits.is_tooling,
            "surroundings": traits.is_of_surroundings,
            "age": math.log1p(self._ages.get(trouble.phase_key, 0)),
            "found_afterwards": trouble.artifact in FOUND_AFTERWARDS,
        }

    def _reason(self, item: Item, tools: list[str]) -> str:
        said = []
        if item.id in self._on_files:
            said.append(f"the plan changes {self._on_files[item.id]}")
        if tools:
            said.append(f"the plan runs {', '.join(tools[:_MOST_NAMED])}")
        if names := self._shared_names(item):
            said.append(f"both name {', '.join(names[:_MOST_NAMED])}")
        if not said and is_a_trap(item):
            said.append("it is a trap of the project's tools")
        shared = sorted(terms(item.text) & self._words, key=lambda stem: (-self._record.kin.rarity(stem), stem))
        return "; ".join(said) or f"both have the words {', '.join(self._work.words[s] for s in shared[:_MOST_NAMED])}"

    def _shared_names(self, item: Item) -> list[str]:
        return sorted(self._record.names_of(item) & self._code_names)

    def decisions(self) -> Iterator[Entry]:
        """Those that the plan cites, then those on its files and its code."""
        view = self._view
        found = references.find_references(self._text)
        sureness = view.derived(Citations).cited(found, self._phase or NO_PHASE)
        scores = {}
        for item in view.items.values():
            if item.kind in (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.NOTE) and self._is_known(item):
                scores[item.id] = _CITED if sureness.get(item.id, 0) >= LIKELY else self._bearing(item)
        best_first = sorted(filter(scores.get, scores), key=lambda key: (-round(scores[key], 4), key))
        in_force = ((view.items[key], self._record.in_force(view.items[key])) for key in best_first)
        binding = [(item, now) for item, now in in_force if now and self._is_known(now)]
        cited = sum(scores[item.id] == _CITED for item, _ in binding)
        for item, now in binding[: cited + _MOST_UNCITED]:
            reason = f"the plan cites it as {item.label}" if item.id in sureness else self._reason(item, [])
            yield self._record.entry(now, reason if now.id == item.id else f"it replaced {item.id}: {reason}")

    def _rules(self, decision: Item, shares_a_name: bool) -> bool:
        """Whether it is a rule for one of the plan's files. A plan that breaks one may have few of its words."""
        path = self._on_files.get(decision.id)
        least = file_worth.A_DECISION if shares_a_name else file_worth.A_RULE
        return bool(path and file_worth.of_decision(decision, path, self._file_names) >= least)

    def _bearing(self, item: Item) -> float:
        """0 for one that does not bear on the plan."""
        is_on_file = item.id in self._on_files
        names = len(self._shared_names(item))
        if not (is_on_file or names):
            return 0
        words = terms(item.text)
        share = len(words & self._words) / (len(words) + 1)
        if share < (_DECISION_ON_FILE if is_on_file else _DECISION_BY_NAME) and not self._rules(item, bool(names)):
            return 0
        age = math.log1p(self._ages.get(item.phase_key, 0))
        return 2 * share + math.log1p(names + is_on_file) + worth.is_settled_by_a_person(item) + 1 / (1 + age)


def _may_come_back(trouble: Item, signals: dict[str, float]) -> bool:
    """Being the likeliest is not enough: something must tie it to this plan."""
    is_same_sort_of_work = signals["tool"] or signals["file"] or signals["file_type"]
    is_near = signals["words"] >= _SAME_SUBJECT_AND_CODE
    if signals["times"] and is_same_sort_of_work:
        return True
    if file_worth.is_of_its_plan(trouble):
        return signals["words"] >= _SAME_SUBJECT
    if signals["surroundings"]:
        return bool(is_same_sort_of_work or is_near)
    if signals["tooling"]:
        return bool(signals["tool"] and (signals["file"] or signals["neighbouring_files"] or is_near))
    shares_code = signals["file"] or (signals["names"] and signals["neighbouring_files"])
    return is_near if shares_code else signals["words"] >= _SAME_SUBJECT
