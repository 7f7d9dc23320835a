"""A value that is given to something secret, and the verdict on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from phasemem.guard import surroundings, values
from phasemem.guard.lines import Lines
from phasemem.guard.names import Secrecy
from phasemem.guard.randomness import is_random
from phasemem.patterns import regex

#: A quoted value, or else all up to the next space. Any symbol may be a part of either.
VALUE = r"""(?P<value>"[^\s"]{1,512}"|'[^\s']{1,512}'|`[^\s`]{1,512}`|[^\s\u3000-\u9fff\uff00-\uffef]{1,512})"""
#: Where an unquoted value may end short of the next space: `Pwd=…;Uid=…`, `<a>…</a>`, `f(…)`.
_SEPARATOR = regex(r"""[;&,|](?=[\w ]{2,}[=:]|$)|</|["'`]|\\n""")
_DEFAULT = regex(r"\$\{\w+:?[-=]?(?<=[-=:])(.+)\}")
_LEAST_PASSWORD_CHARS = 8
_LEAST_SECRET_CHARS = 12
#: Hex that is shorter may be a commit.
_LEAST_HEX_CHARS = 20
_HEX = regex(r"[\da-f-]+", re.I)


class Bond(Enum):
    """How sure it is that the value is given to the name."""

    #: `password = X`, `--password X`.
    DIRECT = auto()
    #: "The password for staging is X."
    SAID = auto()
    #: It only stands near the name.
    NEAR = auto()


@dataclass(frozen=True, slots=True)
class Given:
    kind: str
    secrecy: Secrecy
    #: With its quotation marks, and whatever clings to it.
    written: str
    line_index: int
    bond: Bond = Bond.DIRECT
    #: It is no prose even without quotation marks, as in a URL or a `.env` file.
    is_literal: bool = False


def is_credential(given: Given, lines: Lines) -> bool:
    for value in _readings(given.written):
        if _is_generated(value, given):
            return True
        if _is_chosen(value, given) and not surroundings.is_trial(lines, given.line_index):
            return True
    return False


def _readings(written: str) -> Iterator[str]:
    """The value without its marks. Where it is unclear where it ends, each way to read it."""
    if not written or "..." in written:
        return
    if len(written) > 2 and written[0] in "\"'`" and written[-1] == written[0]:
        value = written[1:-1]
        yield value
    else:
        value = written.lstrip("\"'`*")
        yield _SEPARATOR.split(value, maxsplit=1)[0].rstrip(".,;:*)}]")
        if not re.search(r"""["'`]""", value):
            yield value.rstrip(".,;:*")
    if default := _DEFAULT.match(value):
        yield default[1]


def _is_generated(value: str, given: Given) -> bool:
    is_password = given.secrecy is Secrecy.PASSWORD
    if given.bond is Bond.DIRECT:
        return values.is_generated(value, _LEAST_PASSWORD_CHARS if is_password else _LEAST_SECRET_CHARS)
    if given.bond is Bond.SAID and _HEX.fullmatch(value):
        return values.is_generated(value, _LEAST_HEX_CHARS)
    if given.bond is Bond.SAID:
        least_chars = _LEAST_PASSWORD_CHARS if is_password else _LEAST_SECRET_CHARS
        return values.is_generated(value, least_chars) and not _is_a_list_of_ids(value)
    has_every_class = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return has_every_class and values.is_generated(value, _LEAST_SECRET_CHARS) and not _is_a_list_of_ids(value)


def _is_a_list_of_ids(value: str) -> bool:
    """In a sentence, `SC1/SC2`, `v1.2-rc3` and `f(x1,y2)` would pass for random. Their parts are all short or plain."""
    runs = re.findall(r"[A-Za-z\d]+", value)
    if len(runs) < 2 or re.search(r"\w[!@$%^&?]\w", value):
        return False
    return not any(is_random(run) and not _HEX.fullmatch(run) for run in runs)


def _is_chosen(value: str, given: Given) -> bool:
    if given.secrecy is not Secrecy.PASSWORD or given.bond is Bond.NEAR:
        return False
    is_quoted = given.written[0] in "\"'`"
    if given.bond is Bond.SAID:
        # `Harbour42!`, and not `bcrypt12` or `verifyHash2`.
        is_typed_in = re.fullmatch(r"(?=.*\d)(?=.*[a-z]{3})(?:[A-Z][^=]{5,}\d|[^=]*[!@#$%&*?][^=]*)", value)
        return bool(is_typed_in) and values.is_chosen(value, is_literal=False)
    return values.is_chosen(value, is_quoted or given.is_literal)
