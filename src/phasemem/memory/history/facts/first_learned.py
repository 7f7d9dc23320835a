"""When a drawer first said a thing. An edit elsewhere in its file teaches nothing new."""

from collections import defaultdict

from phasemem.memory.history.view import Shelved, View
from phasemem.model import Outline
from phasemem.planning.syntax.names import number_key, readings_of
from phasemem.planning.syntax.references import label_key


class FirstLearned:
    def __init__(self, view: View) -> None:
        #: By drawer, then by what was said: an item's id, a path, a quotation, or the key of a number or label.
        self._times: dict[str, dict[object, str]] = defaultdict(dict)
        drawer_of = {former.version.reading: former.shelved.drawer.id for former in view.former_versions()}
        learned_at = {}
        sayings = {}
        for reading, (outline, time, _) in view.ledger.readings.outlines(drawer_of).items():
            learned_at[reading] = time
            sayings[reading] = _sayings(outline)
        for item in view.ledger.readings.items(sayings):
            sayings[item.reading].append(item.id)
        for reading in sorted(sayings, key=learned_at.__getitem__, reverse=True):
            self._times[drawer_of[reading]] |= dict.fromkeys(sayings[reading], learned_at[reading])

    def of(self, shelved: Shelved, saying: object) -> str:
        earlier = self._times[shelved.drawer.id].get(saying, shelved.learned_at)
        return min(shelved.learned_at, earlier)


def _sayings(outline: Outline) -> list[object]:
    return [
        *(number_key(reading) for number in outline.requires for reading in readings_of(number)),
        *outline.files,
        *outline.requirements,
        *(label_key(reference.label) for reference in outline.references),
        *(change.quote for change in outline.changes),
    ]
