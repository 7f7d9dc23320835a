"""Keep what git has said, so that it is asked once: in the warm cache, and in the ledger for other processes."""

import contextlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

from phasemem.errors import PalaceUnavailable
from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.code_answers import Answer
from phasemem.model import make_id

T = TypeVar("T")
#: Raise this when an answer would come out differently.
_VERSION = 1
_KNOWN = Slot[dict[str, Answer] | None](lambda: None)


class Answers:
    """A question has one answer at a time. One about the newest commit has that as its basis, so none pile up."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._new: dict[str, Answer] = {}

    def get(self, question: str, basis: str = "") -> Any:
        """None when it has to be asked."""
        answer = self._known().get(question)
        if answer is None or answer.basis != f"{_VERSION} {basis}":
            return None
        try:
            return json.loads(answer.json)
        except ValueError:
            return None

    def put(self, question: str, value: object, basis: str = "") -> None:
        answer = Answer(f"{_VERSION} {basis}", json.dumps(value, separators=(",", ":")))
        self._known()[question] = answer
        self._new[question] = answer

    def for_each(
        self, questions: dict[str, str], ask: Callable[[list[str]], dict[str, T]], basis: str = ""
    ) -> dict[str, T]:
        """By name, the answer to its question. `ask` is called once, with the names that have none yet."""
        answers = {name: self.get(asked, basis) for name, asked in questions.items()}
        if unknown := [name for name, answer in answers.items() if answer is None]:
            for name, answer in ask(unknown).items():
                answers[name] = answer
                self.put(questions[name], answer, basis)
        return answers

    def save(self) -> None:
        """Where the ledger takes no write, the next process asks git again."""
        if self._new and not self._ledger.database.read_only:
            with contextlib.suppress(PalaceUnavailable):
                self._ledger.code_answers.put(self._new)
        self._new = {}

    def _known(self) -> dict[str, Answer]:
        known = self._ledger.cache[_KNOWN]
        if known is None:
            known = self._ledger.code_answers.all()
            self._ledger.cache[_KNOWN] = known
        return known


def question(*parts: str) -> str:
    """A digest, since a name may come from a text that is later forgotten."""
    return make_id(*parts)
