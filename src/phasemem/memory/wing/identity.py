"""Which wing is this project's. One function answers for every command and host."""

from dataclasses import dataclass, field

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.ledger.store import Store
from phasemem.ledger.tables.wings import Membership, Wing, Wings
from phasemem.memory.wing.marks import Marks, marks_of, memberships_of
from phasemem.model import make_id

#: In place of the id of a wing that has yet to be created.
_NEW_WING = 0
#: Of the ending that tells apart two projects of one name.
_SUFFIX_CHARS = 4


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
    #: None while it does not exist. Under another name than `name`, it is to be renamed.
    wing: Wing | None = None
    notes: list[str] = field(default_factory=list)
    #: The memberships that the palace lacks.
    admit: list[Membership] = field(default_factory=list)
    #: A mark whose memberships are another repository's, and must go.
    disown: str | None = None
    marks: frozenset[str] = frozenset()

    @property
    def settled(self) -> bool:
        """Whether there is nothing to write."""
        if self.wing is None or self.wing.name != self.name:
            return False
        return not self.admit and not self.disown


def identify(database: Store, project: Project, wish: Wish, join: bool = False) -> Identity:
    """Work out the wing without writing. With `join`, the user's word for it is to be remembered."""
    # In this order, so that a wing which another process creates meanwhile is not named without being listed.
    memberships = Wings(database).memberships()
    wings = Wings(database).all()
    repository = Repository(project, database.machine)
    marks = marks_of(database, project, repository, memberships)
    own = memberships_of(database, project, marks, memberships)

    wished = _named(wings, wish.name)
    if wish.name and wished is None:
        identity = Identity(wish.name)
        joined = _under_each_mark(marks, _NEW_WING, home=False)
    elif wished and (wish.trusted or any(member.wing == wished.id for member in own)):
        identity = Identity(wished.name, wished)
        joined = _under_each_mark(marks, wished.id, home=False) if join else []
    else:
        home = _home(wings, own, marks)
        identity = Identity(_home_name(home, wings, wish, repository), home)
        joined = [] if home else _under_each_mark(marks, _NEW_WING, home=True)
        if wished:
            identity.notes.append(
                f"this project's settings ask for the wing {wished.name}, which is another project's; "
                f"run phasemem init --wing {wished.name} to join it"
            )

    identity.marks = marks.every
    identity.admit = _lacking(joined, own, marks, memberships)
    if marks.is_path_reused:
        identity.disown = marks.path
    return identity


def settle(database: Store, project: Project, wish: Wish, join: bool = False) -> Identity:
    """Identify the project and record what is new, such as a first commit, a remote or a move."""
    identity = identify(database, project, wish, join)
    if identity.settled:
        return identity
    with database.transaction():
        # Again under the lock, so that two first runs make one wing.
        identity = identify(database, project, wish, join)
        identity.wing = _record(Wings(database), identity)
    return identity


def _record(wings: Wings, identity: Identity) -> Wing:
    if identity.disown:
        wings.disown(identity.disown)
    wing = identity.wing or wings.create(identity.name)
    if wing.name != identity.name:
        wing = wings.rename(wing, identity.name)
    for member in identity.admit:
        wing_id = wing.id if member.wing == _NEW_WING else member.wing
        wings.admit([member.mark], wing_id, member.home)
    return wing


def _named(wings: list[Wing], name: str | None) -> Wing | None:
    if not name:
        return None
    by_name = {wing.name.casefold(): wing for wing in wings}
    return by_name.get(name.casefold())


def _home(wings: list[Wing], own: list[Membership], marks: Marks) -> Wing | None:
    """The wing that the project has when no setting names one."""
    homes = [member for member in own if member.home]
    if not homes:
        return None
    # A path is the surest mark: a clone's remote or root commit may also be some other wing's.
    surest = min(homes, key=lambda member: (member.mark != marks.path, member.wing))
    return next(wing for wing in wings if wing.id == surest.wing)


def _home_name(home: Wing | None, wings: list[Wing], wish: Wish, repository: Repository) -> str:
    """The project's code if that is free; else the name that its home has; else one made from the repository's."""
    if home:
        is_free = _named(wings, wish.project_code) in (None, home)
        return wish.project_code if wish.project_code and is_free else home.name
    wanted = wish.project_code or repository.name
    if _named(wings, wanted) is None:
        return wanted
    suffix = make_id(repository.path_mark, str(len(wings)))[:_SUFFIX_CHARS]
    return f"{wanted}-{suffix}"


def _under_each_mark(marks: Marks, wing: int, home: bool) -> list[Membership]:
    return [Membership(mark, wing, home) for mark in marks.every]


def _lacking(
    joined: list[Membership], own: list[Membership], marks: Marks, memberships: list[Membership]
) -> list[Membership]:
    """What is not among `memberships`, if the project is to be in each of its wings under each of its marks."""
    wanted = list(joined)
    for member in own:
        wanted += _under_each_mark(marks, member.wing, member.home)
    # The last one wins, so joining a wing does not make it any less a home.
    distinct = {(member.mark, member.wing): member for member in wanted}
    recorded = {(member.mark, member.wing) for member in memberships if not marks.is_stale(member)}
    return [member for pair, member in distinct.items() if pair not in recorded]
