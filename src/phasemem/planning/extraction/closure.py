"""Whether an entry of a list of open things, such as a question or a deferred item, says that it is closed."""

import re

from phasemem.patterns import regex
from phasemem.planning.syntax import entries

_CLOSED = (
    r"(?:resolved|answered|fixed|closed|waived|done|completed?|settled|decided|retracted|obsolete|won'?t ?fix"
    r"|resolvid[oa]s?|respondid[oa]s?|corrigid[oa]s?|fechad[oa]s?|已解决|已修复|已关闭)"
)
_WORD_END = r"(?![\w-])"
#: What is set off in a heading or a name: "(resolved)", "- Fixed in 03-02", "Resolved questions".
_SET_OFF = regex(
    rf"(?:^|[(\[（—–→:]| --? )[\s*_✅✓✔]{{0,6}}(?:all (?:\w+ )?)?{_CLOSED}"
    rf"(?=[*_ ]{{0,4}}(?:$|[)\]）:.,—–→(\d]|- |(?:in|by|at|on|during|via|em|items|issues|questions)\b))",
    re.I,
)
_SHOUTED = regex(rf"(?<![\w`-])(?<!NOT )(?<!not )(?<!be )(?<!PARTIALLY ){_CLOSED.upper()}{_WORD_END}|[✅✓✔]")
#: A line or a bold run of the body that opens with the word, or gives it as the status.
_STATED = regex(
    rf"(?:^|\*\*|(?<=[.?] )|(?<=- ))[(\[✅✓ ]{{0,3}}(?:(?=(?-i:[A-Z]{{4}})){_CLOSED}{_WORD_END}"
    rf"|{_CLOSED}[*)]{{0,3}}[:：])"
    rf"|\bstatus[*_]{{0,2}}[:：]\W{{0,8}}{_CLOSED}{_WORD_END}|(?:^|\*\*){_CLOSED} (?:in|by|on)\b",
    re.I | re.M,
)
_AS_STATUS = regex(rf"\W*{_CLOSED}{_WORD_END}|[✅✓✔]", re.I)


def in_name(name: str) -> bool:
    """For a heading, or the words that open an entry."""
    return entries.is_struck(name) or bool(_SET_OFF.search(name) or _SHOUTED.search(name))


def in_body(text: str) -> bool:
    return bool(_STATED.search(text))


def at_start(text: str) -> bool:
    """For what follows an entry's name. "Fixed in 03-02" closes it, and "Fixed widths overflow" does not."""
    return bool(_SET_OFF.match(text) or _SHOUTED.match(text))


def in_status(status: str) -> bool:
    return bool(_AS_STATUS.match(status))
