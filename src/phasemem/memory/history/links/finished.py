"""The todos that close themselves: by being marked done, moved among the completed, or deleted."""

from collections.abc import Iterator

from phasemem.kinds import DrawerKind
from phasemem.memory.history.links.link import Link, Relation
from phasemem.memory.history.view import View
from phasemem.memory.history.view.shelves import day_part


def finished_todos(view: View) -> Iterator[Link]:
    for shelved in view.shelves.values():
        place = view.phase(shelved.drawer.phase)
        if shelved.drawer.kind != DrawerKind.TODO or place is None:
            continue
        # A wing that is looked at from another project has no files at all.
        is_deleted = not place.present and view.survey.checkout is not None
        for todo in view.written_in(shelved):
            if place.archived or is_deleted or todo.detail.get("done"):
                said_at = view.passage(shelved, todo.text, todo.line, todo.end_line)
                yield Link(
                    Relation.SUPERSEDES, todo, None, said_at, shelved.learned_at, day=day_part(shelved.learned_at)
                )
