"""Which wing is this project's. One function answers for every command and host."""

import os
from dataclasses import dataclass, field

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.ledger.store import Store
from phasemem.ledger.tables.drawers import Drawers
from phasemem.ledger.tables.wings import Membership, Wing, Wings
from phasemem.memory.wing.workspace import checkout_key
from phasemem.model import make_id


@dataclass(frozen=True, slots=True)
class Wish:
    """What the settings say of the wing."""

    name: str | None = None
    #: The user gave `name`. A repository's own file can only ask for it.
    trusted: bool = False
    project_code: str | None = None


@dataclass(slots=True)
class Identity:
    """A wing, and whatever must be written for the palace to know this project by it."""

    name: str
    wing: Wing | None = None
    notes: list[str] = field(default_factory=list)
    admit: list[Membership] = field(default_factory=list)
    disown: str | None = None
    marks: frozenset[str] = frozenset()

    @property
    def settled(self) -> bool:
        return bool(self.wing and self.wing.name == self.name and not self.admit and not self.disown)


def identify(database: Store, project: Project, wish: Wish, join: bool = False) -> Identity:
    """Work out the wing without writing. With `join`, the user's word for it is to be remembered."""
    store, repository = Wings(database), Repository(project, database.machine)
    # In this order, so that a wing which another process creates meanwhile is not named without being listed.
    known, wings = store.memberships(), {wing.id: wing for wing in store.all()}
    marks, disown = _marks(database, project, repository, known)
    mine = [each for each in known if each.mark in marks and each.mark != disown]
    mine = mine or _moved_from(database, project, known)
    admit = {(mark, each.wing): each.home for each in mine for mark in marks}
    by_name = {wing.name.casefold(): wing for wing in wings.values()}
    identity = Identity(repository.name, disown=disown, marks=frozenset(marks))

    asked = by_name.get(wish.name.casefold()) if wish.name else None
    if wish.name and (asked is None or wish.trusted or any(each.wing == asked.id for each in mine)):
        identity.wing, identity.name = asked, asked.name if asked else wish.name
        if asked is None or join:
            admit = {(mark, asked.id if asked else 0): False for mark in marks} | admit
    else:
        if asked:
            identity.notes.append(
                f"this project's settings ask for the wing {asked.name}, which is another project's; "
                f"run phasemem init --wing {asked.name} to join it"
            )
        # A path is the surest mark: a clone's remote or root commit may also be some other wing's.
        homes = sorted((each.mark != repository.path_mark, each.wing) for each in mine if each.home)
        identity.wing = wings[homes[0][1]] if homes else None
        wanted = wish.project_code or (identity.wing.name if identity.wing else repository.name)
        if by_name.get(wanted.casefold(), identity.wing) == identity.wing:
            identity.name = wanted
        elif identity.wing:
            identity.name = identity.wing.name
        else:
            identity.name = f"{wanted}-{make_id(repository.path_mark, str(len(wings)))[:4]}"
        if not identity.wing:
            admit |= {(mark, 0): True for mark in marks}
    held = {(each.mark, each.wing) for each in known if each.mark != disown}
    identity.admit = [Membership(*key, home) for key, home in admit.items() if key not in held]
    return identity


def settle(database: Store, project: Project, wish: Wish, join: bool = False) -> Identity:
    """Identify the project and record what is new, such as a first commit, a remote or a move."""
    identity = identify(database, project, wish, join)
    if identity.settled:
        return identity
    with database.transaction():
        # Again under the lock, so that two first runs make one wing.
        identity, store = identify(database, project, wish, join), Wings(database)
        if identity.disown:
            store.disown(identity.disown)
        wing = identity.wing or store.create(identity.name)
        identity.wing = wing if wing.name == identity.name else store.rename(wing, identity.name)
        for each in identity.admit:
            store.admit([each.mark], each.wing or wing.id, each.home)
    return identity


def _marks(
    database: Store, project: Project, repository: Repository, known: list[Membership]
) -> tuple[set[str], str | None]:
    """The project's marks; and its path's mark if an unrelated repository, now gone, left that behind."""
    path = repository.path_mark
    here = {each.wing for each in known if each.mark == path}
    theirs = {each.mark for each in known if each.wing in here and not each.mark.startswith("path:")}
    root = next((mark for mark in sorted(theirs) if mark.startswith("root:") and repository.has_root(mark)), None)
    own = {mark for mark in (root or repository.root_mark, repository.remote_mark) if mark}
    comparable = {mark[:4] for mark in own} & {mark[:4] for mark in theirs}
    replaced = bool(comparable) and not own & theirs
    replaced = replaced and not any(_same_files(database, wing, project.root, project) for wing in here)
    return {path, *own}, path if replaced else None


def _moved_from(database: Store, project: Project, known: list[Membership]) -> list[Membership]:
    """A folder without git has only its path, so after a move it is known by its untouched files."""
    for each in known:
        old, _, subproject = each.mark.removeprefix(f"path:{database.machine}").rpartition("#")
        is_gone = (
            each.mark.startswith(f"path:{database.machine}")
            and subproject == project.subproject
            and not os.path.exists(old)
        )
        if is_gone and _same_files(database, each.wing, old, project):
            return [other for other in known if other.mark == each.mark]
    return []


def _same_files(database: Store, wing: int, old_root: str, project: Project) -> bool:
    """Whether most of what was seen under `old_root` is here, with the same size and time of change."""
    seen = list(Drawers(database, wing).sightings(database.machine + checkout_key(old_root)).values())[-20:]
    same = 0
    for sighting in seen:
        try:
            status = os.stat(project.absolute(sighting.source))
        except OSError:
            continue
        same += sighting.stamp.startswith(f"{status.st_size}:{status.st_mtime_ns}:")
    return same * 2 > len(seen)
