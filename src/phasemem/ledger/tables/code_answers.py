"""What git has said of a wing's code. No view rests on it, so a write leaves the wing's revision alone."""

from collections.abc import Mapping
from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable

#: The format that brought this table. A palace that may only be read can be older.
_SINCE_FORMAT = 8


class Answer(NamedTuple):
    #: What it was worked out from.
    basis: str
    json: str


class CodeAnswers(WingTable):
    def all(self) -> dict[str, Answer]:
        if self._db.format < _SINCE_FORMAT:
            return {}
        rows = self._db.rows("SELECT question, basis, answer FROM code_answers WHERE wing = ?", self._wing)
        return {question: Answer(basis, answer) for question, basis, answer in rows}

    def put(self, answers: Mapping[str, Answer]) -> None:
        with self._db.transaction(self._wing):
            self._db.run_many(
                "INSERT INTO code_answers VALUES (?, ?, ?, ?)"
                " ON CONFLICT (wing, question) DO UPDATE SET basis = excluded.basis, answer = excluded.answer",
                [(self._wing, question, *answer) for question, answer in answers.items()],
            )

    def clear(self) -> None:
        self._db.run("DELETE FROM code_answers WHERE wing = ?", self._wing)
