"""The shape of a decision's label, such as `D-04`."""

import re
from functools import lru_cache

WORD_END = r"(?!\w)"
#: `D-01`, `D-14a`, `D-29-01`, `D-17.1-02`, `D7-03`, `D4`, `DEC-12`, `D-INV-03`.
LABEL = (
    r"(?:DEC-|D-(?:[A-Z]{1,8}-?)?|D)\d{1,4}(?:\.\d{1,3}){0,5}[A-Z]?(?:-\d{1,3}){0,2}"
    rf"(?:[a-z]|-[A-Za-z](?![\w-]))?{WORD_END}"
)


@lru_cache(maxsize=65536)
def wording(text: str) -> str:
    """A text's letters and digits, without the label that it opens with. Equal for two copies of one decision."""
    unlabelled = re.sub(rf"^\W*(?:One-liner|{LABEL})", "", text)
    return re.sub(r"&#?\w+;|[\W_]", "", unlabelled).lower()
