"""What the write guard made of each stored text. A newer guard may refuse what an older one let in."""

from collections.abc import Mapping

from phasemem.ledger.tables.table import WingTable

#: The format that brought this table. A palace that may only be read can be older.
_SINCE_FORMAT = 7


class Screenings(WingTable):
    def not_cleared(self, guard: int) -> dict[int, str | None]:
        """By reading: why that version of the guard refuses it, or None if it has not judged it."""
        if self._db.format < _SINCE_FORMAT:
            return {row[0]: None for row in self._db.rows("SELECT id FROM readings WHERE wing = ?", self._wing)}
        rows = self._db.rows(
            "SELECT id, guard, refusal FROM readings LEFT JOIN screenings ON reading = id"
            " WHERE wing = ? AND (guard IS NULL OR guard < ? OR refusal != '')",
            self._wing,
            guard,
        )
        return {reading: refusal if (judge or 0) >= guard else None for reading, judge, refusal in rows}

    def put(self, guard: int, refusals: Mapping[int, str]) -> None:
        """An empty refusal clears a reading."""
        self._db.run_many(
            "INSERT INTO screenings SELECT id, ?, ? FROM readings WHERE id = ?"
            " ON CONFLICT (reading) DO UPDATE SET guard = excluded.guard, refusal = excluded.refusal",
            [(guard, refusal, reading) for reading, refusal in refusals.items()],
        )
