"""Wings, and the marks by which a project is known to belong to one."""

from collections.abc import Iterable
from dataclasses import dataclass

from phasemem.ledger.store import Store


@dataclass(frozen=True, slots=True)
class Wing:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class Membership:
    mark: str
    wing: int
    #: The wing that the project has when no setting names one.
    home: bool


class Wings:
    def __init__(self, database: Store) -> None:
        self._db = database

    def all(self) -> list[Wing]:
        return [Wing(*row) for row in self._db.rows("SELECT id, name FROM wings ORDER BY id")]

    def memberships(self) -> list[Membership]:
        rows = self._db.rows("SELECT mark, wing, home FROM marks ORDER BY wing, mark")
        return [Membership(mark, wing, bool(home)) for mark, wing, home in rows]

    def create(self, name: str) -> Wing:
        [wing_id] = self._db.insert("INSERT INTO wings (name, epoch) VALUES (?, random())", "id", [(name,)])
        self._db.keywords(wing_id).create()
        return Wing(wing_id, name)

    def rename(self, wing: Wing, name: str) -> Wing:
        self._db.run("UPDATE wings SET name = ?, revision = revision + 1 WHERE id = ?", name, wing.id)
        return Wing(wing.id, name)

    def admit(self, marks: Iterable[str], wing: int, home: bool) -> None:
        self._db.run_many(
            "INSERT INTO marks VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(mark, wing, int(home)) for mark in marks],
        )

    def disown(self, mark: str) -> None:
        self._db.run("DELETE FROM marks WHERE mark = ?", mark)
