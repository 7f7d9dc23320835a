"""Name an item in a ruling, and find it again after its file was edited, archived, renumbered or cloned."""

from collections import defaultdict
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.capture.former_ids import FORMERLY
from phasemem.memory.capture.matching import without_number
from phasemem.memory.history.aliases import Aliases
from phasemem.memory.history.citations import Citations
from phasemem.memory.history.view import NO_PHASE, Shelved, View
from phasemem.model import Excerpt, Item, Phase, Quoted
from phasemem.patterns import regex
from phasemem.planning.syntax import names
from phasemem.text import quoting
from phasemem.text.labels import LABEL, wording
from phasemem.text.likeness import overlap, terms

#: How much of its words an edited decision must keep to be the same decision.
LEAST_OVERLAP_AFTER_EDIT = 0.6
#: A ruling quotes the first of these lengths that tells an item from the others of its phase.
_QUOTED_CHARS = (90, 180, 400)
_CUT = "…"
_LABEL = regex(LABEL)
_TYPED = regex(rf"(?P<phase>.*?)[ ,:]*(?P<label>{LABEL})")
#: Stands for the phase of a note.
NOTE = "note"


def address_of(item: Item) -> str:
    """What still names a decision once its wording has changed. The ledger keeps it as the decision's `place`."""
    if item.label:
        return f"{item.drawer}/{item.label}"
    return item.id


class Finder:
    """Get it with `view.derived(Finder)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._items = {row.item.id: row.item for row in view.written}

    def quote(self, item: Item) -> Quoted:
        phase = self._view.phase(item.phase_key)
        if phase is None:
            # A note may be private to this palace, so its words stay out of git.
            return Quoted(NOTE, id=item.id)
        rivals = {wording(other.text) for other in self._view.written_of(phase.key)} - {wording(item.text)}
        line = quoting.one_line(item.text)
        for length in _QUOTED_CHARS:
            words = _opening(line, length)
            if not any(rival.startswith(wording(words)) for rival in rivals):
                break
        return Quoted(without_number(phase.name) or phase.name, words, item.id)

    def find_quoted(self, quoted: Quoted, speaker: Phase | None) -> Item | None:
        """`speaker` is the phase whose rulings file names it."""
        known = self._items.get(quoted.id) or self._view.heirs.get(quoted.id)
        if not quoted.words:
            return known or self._typed(quoted.phase, speaker or NO_PHASE)
        # Someone who copies a line and changes its words may leave its id.
        if known and _opens_with(known, quoted.words):
            return known
        peers = self._by_phase_name.get(quoted.phase.lower()) or list(self._items.values())
        matches = [item for item in peers if _opens_with(item, quoted.words)]
        if matches:
            return self._likeliest(matches, quoted, speaker)
        return known or self._reworded_as_quoted(quoted)

    def find(self, item_id: str, address: str) -> Item | None:
        """An end of a verdict that the ledger keeps."""
        if item_id not in self._items and item_id in self._view.heirs:
            return self._view.heirs[item_id]
        if item_id not in self._items and not self._view.ledger.readings.drawer_of(item_id):
            # The verdict comes from a palace that knows the decision by another id.
            drawer_id, slash, label = address.partition("/")
            drawer_id = self._aliases.drawer(drawer_id) or drawer_id
            address = f"{drawer_id}{slash}{label}"
            item_id = self._aliases.item(item_id) or item_id
        return self._items.get(item_id) or self._reworded(item_id, address)

    @cached_property
    def _aliases(self) -> Aliases:
        return Aliases(self._view.ledger, self._view.survey)

    @cached_property
    def _by_phase_name(self) -> dict[str, list[Item]]:
        items: dict[str, list[Item]] = defaultdict(list)
        for phase in self._view.phases:
            items[without_number(phase.name) or phase.name.lower()] += self._view.written_of(phase.key)
        return items

    def _typed(self, name: str, speaker: Phase) -> Item | None:
        """As in `3 D-02`. A label alone is the speaker's own."""
        typed = _TYPED.fullmatch(name)
        if typed is None:
            return None
        phase = self._view.meant(names.typed_id(typed["phase"]), speaker) if typed["phase"] else speaker
        return self._view.derived(Citations).defined(phase, typed["label"]) if phase else None

    def _likeliest(self, matches: list[Item], quoted: Quoted, speaker: Phase | None) -> Item | None:
        """Several may be copies of one decision. If they say different things, nothing is guessed."""
        matches = [item for item in matches if wording(item.text) == wording(quoted.words)] or matches
        labelled = [item for item in matches if item.label == _label_in(quoted.words)] or matches
        if len({wording(item.text) for item in labelled}) > 1:
            return None
        here = self._view.place_or_end(speaker.key if speaker else "")

        def remoteness(item: Item) -> tuple[bool, int, bool]:
            place = self._view.place_of(item)
            return place > here, abs(here - place), item.artifact != DrawerKind.CONTEXT

        return min(labelled, key=remoteness)

    def _reworded_as_quoted(self, quoted: Quoted) -> Item | None:
        """A label alone is not enough: deleting a decision renumbers the rest."""
        label = _label_in(quoted.words)
        peers = self._by_phase_name.get(quoted.phase.lower(), ())
        namesakes = [item for item in peers if label and item.label == label and item.kind == ItemKind.DECISION]
        wanted = terms(quoted.words)
        for item in sorted(namesakes, key=lambda item: item.artifact != DrawerKind.CONTEXT):
            if wanted and overlap(item.text[: len(quoted.words) * 2], quoted.words) >= LEAST_OVERLAP_AFTER_EDIT:
                return item
        return None

    def _reworded(self, item_id: str, address: str) -> Item | None:
        """What an edit made of a decision whose earlier wording the ledger has."""
        shelved = self._view.shelves.get(address.partition("/")[0])
        if shelved is None:
            return None
        former = self._former_wording(shelved, item_id)
        if former is None:
            return None
        items = [item for item in self._view.written_in(shelved) if item.kind == former.kind]
        for item in items:
            is_only_relabelled = item.text.replace(item.label, former.label, 1) == former.text
            if is_only_relabelled:
                return item
        for item in items:
            if address_of(item) == address and overlap(item.text, former.text) >= LEAST_OVERLAP_AFTER_EDIT:
                return item
        return None

    def _former_wording(self, shelved: Shelved, item_id: str) -> Excerpt | None:
        readings = {version.reading for version in self._view.own_versions(shelved.drawer.id)}
        for stored in self._view.ledger.readings.items(readings):
            if item_id in (stored.id, *stored.excerpt.detail.get(FORMERLY, ())):
                return stored.excerpt
        return None


def _opening(line: str, length: int) -> str:
    if len(line) <= length:
        return line
    last_space = line.rfind(" ", length // 2, length)
    return f"{line[: last_space if last_space > 0 else length]} {_CUT}"


def _opens_with(item: Item, words: str) -> bool:
    opening = wording(words)
    return bool(opening) and wording(item.text).startswith(opening)


def _label_in(words: str) -> str:
    label = _LABEL.match(words)
    return label[0] if label else ""
