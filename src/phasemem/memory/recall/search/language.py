"""Whether the default model, which reads only English, suits a wing."""

from phasemem.config.layers import DEFAULT_MODEL
from phasemem.memory.history.view import View
from phasemem.text import words

_SAMPLE = 300
#: From this share of other languages on, the multilingual model is worth its size;
_WORTH_OFFERING = 0.2
#: and from this one on, the default model's scores are mostly noise.
_MOSTLY = 0.5


def offer(view: View, model: str) -> str | None:
    """What to tell a user whom the multilingual model would serve better."""
    if model != DEFAULT_MODEL or view.derived(_foreign_share) < _WORTH_OFFERING:
        return None
    return (
        f"about {view.derived(_foreign_share):.0%} of this history is not in English, so only keywords find it; "
        "for a model that reads it (480 MB), run: phasemem sync --use-model multilingual"
    )


def is_mostly_foreign(view: View) -> bool:
    return view.derived(_foreign_share) >= _MOSTLY


def _foreign_share(view: View) -> float:
    """Of the items whose language can be told."""
    step = len(view.rows) // _SAMPLE + 1
    verdicts = [words.is_english(row.item.text) for row in view.rows[::step]]
    foreign = verdicts.count(False)
    return foreign / ((foreign + verdicts.count(True)) or 1)
