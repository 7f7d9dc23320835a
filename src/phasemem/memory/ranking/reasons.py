"""Why an item was chosen: the link, the names or the words that did it."""

from collections.abc import Iterator

from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.relevance import CLOSEST_PHASES, Ranking, Weighed
from phasemem.memory.ranking.subject import Subject
from phasemem.model import Item
from phasemem.text import quoting

_MOST_NAMED = 3
_CLOSE_IN_MEANING = 0.5
_PART_CHARS = 40
#: By the signal that does most for a related phase.
_TIES = {
    "named_in_context": "the CONTEXT names",
    "made_the_files": "the CONTEXT names files made by",
    "just_before": "this phase follows",
    "required_lately": "recent phases required",
}


def reason(ranking: Ranking, question: Question, subject: Subject, item: Item) -> str:
    said: list[str] = []
    is_weighed = isinstance(ranking, Weighed) and item.id in ranking.index_of
    if isinstance(ranking, Weighed) and is_weighed:
        said += _links(ranking, item)
    if names := subject.shared_names(item):
        said.append(f"both name {', '.join(names[:_MOST_NAMED])}")
    if words := subject.telling_words(f"{item.heading} {item.text}"):
        said.append(f"both have the words {', '.join(words)}")
    if isinstance(ranking, Weighed) and is_weighed:
        said += _nearness(ranking, question, item)
    return "; ".join(said) or f"it is among the few entries of {item.source or 'the notes'} and their like"


def _links(ranking: Weighed, item: Item) -> Iterator[str]:
    if item.id in ranking.sureness:
        yield f"this phase cites it as {item.label}"
    if citing := ranking.citing_phases.get(item.id):
        yield f"cited by {', '.join(phase.short_name for phase in citing[:_MOST_NAMED])}"


def _nearness(ranking: Weighed, question: Question, item: Item) -> Iterator[str]:
    index = ranking.index_of[item.id]
    matches = ranking.matches
    is_close = matches.closeness is not None and matches.closeness[index] >= _CLOSE_IN_MEANING
    if is_close and matches.nearest_parts is not None:
        part = question.parts[matches.nearest_parts[index]].replace(": : ", ": ")
        yield f'close in meaning to "{quoting.cut(part, _PART_CHARS, is_tight=True)}"'
    place = int(ranking.places[index])
    if place in ranking.nearest_places[:CLOSEST_PHASES]:
        ties = (
            words
            for name, words in _TIES.items()
            if name in ranking.phase_signals and ranking.phase_signals[name][place]
        )
        yield f"{next(ties, 'among the most related is')} {ranking.view.phases[place].short_name}"
