"""Which phase has which number, and what became of each number when phases were renumbered.

GSD renames the later folders and the roadmap's entries when a phase is removed, and leaves the artifacts' text alone.
A phase is followed by its name, which is the same in its folder's slug and its title in the roadmap.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from phasemem.model import Numbering, make_id
from phasemem.patterns import regex
from phasemem.planning import roadmap
from phasemem.planning.syntax.names import NUMBER, number_key, split_folder

#: An old number's new one, or None for a phase that was removed. Numbers that still hold are left out.
Moves = dict[str, str | None]

_STATED = regex(rf"^(?:# +(?:phase|fase) |phase: *[\"']?)({NUMBER})(?![\w.]|-\d)", re.I | re.M)
_OPENING_CHARS = 4000
#: A phase that moves further than this has left its neighbours behind, as one does that comes out of the backlog.
_FURTHEST_SHIFT = 5


def plain(number: str) -> str:
    """One spelling of a number: `03.1` gives `3.1`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", number).lower()


@lru_cache(maxsize=4096)
def name_of(words: str) -> str:
    """A digest, so that what is stored of a numbering holds nothing that would have to be forgotten."""
    return make_id(*re.findall(r"[^\W_]+", words.lower()))


@lru_cache(maxsize=4096)
def pair_of(folder_name: str) -> tuple[str, str]:
    """A folder as a numbering has it: its number, which is empty when it has none, and its name."""
    number, slug = split_folder(folder_name)
    return plain(number), name_of(slug)


def of_folders(folder_names: Iterable[str]) -> Numbering:
    return frozenset((number, name) for number, name in map(pair_of, folder_names) if number)


def of_roadmap(text: str) -> Numbering:
    """The phases that are still to do, most of which have no folder yet."""
    return frozenset((plain(number), name_of(title)) for number, title in roadmap.still_to_do(text))


def stated_number(text: str) -> str:
    """The number that an artifact gives its own phase, in its title or its front matter."""
    stated = _STATED.search(text, 0, _OPENING_CHARS)
    return plain(stated[1]) if stated else ""


def with_gaps_filled(numbering: Numbering) -> Numbering:
    """`numbering`, with a nameless phase for each whole number around it that it does not have."""
    held = {number for number, _ in numbering}
    whole = [int(number) for number in held if number.isdigit()]
    first = max(min(whole, default=1) - _FURTHEST_SHIFT, 1)
    stop = max(whole, default=0) + 2 * _FURTHEST_SHIFT
    around = map(str, range(first, stop))
    return numbering | {(number, "") for number in around if number not in held}


@lru_cache(maxsize=4096)
def moves(then: Numbering, now: Sequence[Numbering]) -> Moves:
    """What became of the numbers of `then`. Names repeat, so `now` has the likeliest places to look first."""
    fates: Moves = {}
    for place in now:
        _follow(then, place, fates)
    if all(number == fate for number, fate in fates.items()):
        return {}
    _infer_the_rest(then, fates)
    return {number: fate for number, fate in fates.items() if number != fate}


def _follow(then: Numbering, now: Numbering, fates: Moves) -> None:
    """Add the fate of each phase that `now` has by name."""
    taken = set(fates.values())
    for number, _ in then & now:
        fates.setdefault(number, number)
    missing = [(number, name) for number, name in sorted(then) if number not in fates]
    if not missing:
        return
    new_numbers = defaultdict(list)
    for number, name in sorted(now - then):
        if number not in taken:
            new_numbers[name].append(number)
    for number, name in missing:
        if new_numbers[name]:
            fates.setdefault(number, _nearest(number, new_numbers[name]))


def _nearest(number: str, candidates: list[str]) -> str:
    return min(candidates, key=lambda candidate: abs(_whole(candidate) - _whole(number)))


def _infer_the_rest(then: Numbering, fates: Moves) -> None:
    """A phase whose name is gone moved with the one before it, unless another has taken that place."""
    taken = set(fates.values())
    shift = 0
    for number in sorted({number for number, _ in then}, key=number_key):
        if fate := fates.get(number):
            shift = _whole(fate) - _whole(number)
            if abs(shift) > _FURTHEST_SHIFT:
                shift = 0
        else:
            moved = _shifted(number, shift)
            fates[number] = None if moved in taken else moved


def _whole(number: str) -> int:
    digits = re.match(r"\d+", number)
    return int(digits[0]) if digits else 0


def _shifted(number: str, shift: int) -> str:
    return re.sub(r"^\d+", str(max(_whole(number) + shift, 0)), number)
