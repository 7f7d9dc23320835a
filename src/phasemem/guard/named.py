"""Values that stand after a secret name or near it: in assignments, flags, SQL, XML, table rows and sentences."""

import re
import string
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from phasemem.guard import names
from phasemem.guard.given import VALUE, Bond, Given
from phasemem.guard.lines import Lines
from phasemem.guard.names import Secrecy
from phasemem.patterns import regex

#: How far from a name a value is looked for.
_REACH_CHARS = 700
_NEAR_WORDS_AFTER = 10
_NEAR_WORDS_BEFORE = 5
_NEXT_LINES = 4
#: A word that may be generated or chosen. Most lines with a secret name have none, and need no closer look.
_SUSPECT = (
    # Digits twice with letters between; case that flips twice; a run of consonants; a word and a number; a number.
    r"\d[^\s\dA-Za-z]?[A-Za-z][^\s\d]{0,8}\d|[a-z][A-Z]{1,2}[^\sA-Z]{1,2}[A-Z]|[b-df-hj-np-tv-xz]{5}|[A-Z][^\s\w][A-Z]?[a-z][^\s\w]"
    r"|[A-Za-z]\d+[A-Za-z]+[^\s\w]?[A-Z\d]|[jqxz][^\Waeiou]\w{3}|[A-Za-z\d][!#$%^&@][A-Za-z\d]"
)
_NAME_CHARS = frozenset(string.ascii_letters + string.digits + "ñ_-.")
_MOST_NAME_CHARS = 60
_REST_OF_NAME = regex(r"(?:[A-Za-zñ\d_-]|\.(?=\w)){0,60}")
_ANYTHING = regex(".*", re.S)
_LEAST_VALUE_CHARS = 8
_NAME_END = r"""["'`*\]]{0,3}"""
_TYPE = r"(?: ?:? &?(?i:str|string|bytes|secretstr|text)\b|\[\])?"
#: What may stand between a name and its value.
_DIRECT_GAPS = (
    # `NAME = `, `"name": `, `name: str = `, `name := b`
    rf"{_NAME_END}{_TYPE}[ \t]{{0,40}}(?P<sign>=>|:=|\?=|={{1,3}}|[:：]|<-|->|→)[ \t*]{{0,40}}"
    r"""(?:[brfN@](?=["'])|[\w.:\[\]]{1,30}\((?=["'][^"']{16}))?""",
    # `define("NAME", "…")`, `setPassword("…")`, `PASSWORD '…'`, `IDENTIFIED BY '…'`
    r"""(?:["']\]?, ?|\(|(?i: with \w+)?(?i: by)? N?)(?=["'])""",
    # `<name>…`, `key="name" value="…"`, `name="name">…`
    r"""["']?(?: [\w:-]+="[^"]*"){0,2}?(?: (?i:value)=|>(?:<!\[CDATA\[)?(?=[^<\s]\S*(?:</|\]\]>)))""",
)
#: `| name | … |`
_CELL_GAP = r"[`*]{0,3} *\| *(?=\S+ *\|)"
#: "… for staging is ", "… was set to ", "… (rotated): "
_SAID_GAP = (
    r"(?:[^.;|\n]{0,70}?(?: (?:is|was|are|to|be|now|é|es|est|ist|lautet|è|era|--body|--value|-b)"
    r"|[:=：—–-]|为|是|は「?)|) ?"
    r"(?<![\w-])"
)
#: "Use … as the access "
_SAID_BEFORE = r"(?<!\S)(?P<value>\S{8,150}) (?:as|is|for) (?:the|your|its|our|an?) (?:\w+ ){0,2}$"
#: "Credentials: admin / …"
_USER_AND_PASSWORD = rf"[^\n/]{{0,60}}\S / {VALUE}"
#: A name's value may be on the next line: `password: >-`, `- name: DB_PASSWORD`, `<key>Token</key>`, "The token:".
_LEAVES_OPEN = r"""[\w ()`*'"-]{0,50}(?:[:=：] ?[|>(\\]?[+-]?|\{)?[*]{0,2}\s*|</\w+>\s*|>\s*"""
_CONTINUES = r"""[\s>-]*(?P<key>["']?(?i:value|default)["']? *[:=] *|<(?:string|value)>)?"""
#: A blank line, a fence, or another attribute of the same variable.
_IN_BETWEEN = r"\s*(?:$|```|~~~|(?:type|description|sensitive|required) *[:=])"
#: Among the words between a name and a value, one of these says what else the value is.
_SOMETHING_ELSE = (
    r"(?i)\b(?:commit\w*|sha\d*|hash\w*|digest|checksum|fingerprint|(?:client.?|\w+_)?ids?|uuid|revision|public"
    r"|branch)\b"
)


def find(lines: Lines) -> Iterator[Given]:
    for index in lines.holding(names.HINTS):
        line = lines.all[index]
        has_suspect = cache(partial(_has_suspect, lines, index))
        for name in _names_in(line):
            secrecy = names.secrecy_of(name[0].replace(" ", ""))
            if secrecy is None or _is_open_key(line, name):
                continue
            is_surely_a_password = secrecy is Secrecy.PASSWORD and not names.is_everyday_word(name[0])
            if is_surely_a_password or has_suspect():
                yield from _Name(lines, index, name, secrecy).values()


def _has_suspect(lines: Lines, index: int) -> bool:
    line = lines.all[index]
    below = lines.all[index + 1 : index + 1 + _NEXT_LINES]
    lone_values = [each for each in below if len(each) < _REACH_CHARS and len(each.split()) <= 3]
    words = "\n".join([line, *lone_values]).split()
    return any(re.search(_SUSPECT, word) for word in words if len(word) >= _LEAST_VALUE_CHARS)


def _names_in(line: str) -> Iterator[re.Match[str]]:
    """Each whole identifier that holds a hint."""
    # Lower case must keep each position, which it does not for a dotted capital I.
    lowered = line.replace("İ", "I").lower()
    end = 0
    for hint in _hints().finditer(lowered):
        if hint.start() < end:
            continue
        start = hint.start()
        while start > max(end, hint.start() - _MOST_NAME_CHARS) and line[start - 1] in _NAME_CHARS:
            start -= 1
        rest = _REST_OF_NAME.match(line, hint.end())
        end = rest.end() if rest else hint.end()
        if name := _ANYTHING.fullmatch(line, start, end):
            yield name


@cache
def _hints() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, names.HINTS)))


def _is_open_key(line: str, name: re.Match[str]) -> bool:
    return name[0].lower() == "key" and names.names_an_open_key(line[max(name.start() - 30, 0) : name.start()])


class _Name:
    """One secret name in a line."""

    def __init__(self, lines: Lines, index: int, name: re.Match[str], secrecy: Secrecy) -> None:
        line = lines.all[index]
        self._lines = lines
        self._index = index
        self._name = name[0]
        self._secrecy = secrecy
        self._before = line[max(name.start() - _REACH_CHARS, 0) : name.start()]
        self._after = line[name.end() : name.end() + _REACH_CHARS]
        self._is_everyday = names.is_everyday_word(name[0])

    def values(self) -> Iterator[Given]:
        yield from self._direct()
        yield from self._said()
        yield from self._said_before()
        yield from self._after_a_user()
        yield from self._near()
        yield from self._on_next_line()

    def _given(self, written: str, bond: Bond, is_literal: bool = False, below: int = 0) -> Given:
        return Given(self._secrecy, self._secrecy, written, self._index + below, bond, is_literal)

    def _direct(self) -> Iterator[Given]:
        for gap in _DIRECT_GAPS:
            match = re.match(gap + VALUE, self._after)
            if match and not self._is_a_count(match):
                is_assigned = match.groupdict().get("sign") == "="
                yield self._given(match["value"], self._bond_of(match["value"]), is_assigned and self._name.isupper())
        if self._is_everyday:
            return
        if spaced := re.match(rf"[\"']? +{VALUE}", self._after):
            is_flag = self._name.startswith("-")
            yield self._given(spaced["value"], Bond.DIRECT if is_flag else Bond.SAID)
        if cell := re.match(_CELL_GAP + VALUE, self._after):
            yield self._given(cell["value"].rstrip("|"), Bond.SAID)

    def _bond_of(self, written: str) -> Bond:
        """`pass: 12x` and a map's `key: UUID` are common, so an everyday word needs a surer value."""
        if not self._is_everyday or self._name.lower() == "identified":
            return Bond.DIRECT
        is_uuid = re.search(r"[\da-f]{8}-[\da-f]{4}-", written)
        return Bond.NEAR if is_uuid else Bond.SAID

    def _is_a_count(self, match: re.Match[str]) -> bool:
        """`password: 382914 rounds`, `second_pass = 382914`."""
        if not match["value"].isdigit():
            return False
        has_unit = match.groupdict().get("sign") != "=" and re.match(r" [^\W\d]", self._after[match.end() :])
        return bool(has_unit) or self._name.endswith("_pass")

    def _words_after(self) -> list[re.Match[str]]:
        """Without what clings to the name, which is a matter for `_direct`."""
        words = (word for word in re.finditer(VALUE, self._after) if word.start())
        return list(islice(words, _NEAR_WORDS_AFTER))

    def _said(self) -> Iterator[Given]:
        if self._is_everyday and not (self._name.lower() == "key" or self._before.endswith("de ")):
            return
        for word in self._words_after():
            gap = self._after[: word.start()]
            if len(word[0]) >= 6 and re.fullmatch(_SAID_GAP, gap) and not re.search(_SOMETHING_ELSE, gap):
                yield self._given(word[0], Bond.SAID)

    def _said_before(self) -> Iterator[Given]:
        if match := re.search(_SAID_BEFORE, self._before[-200:]):
            yield self._given(match["value"], Bond.SAID)

    def _after_a_user(self) -> Iterator[Given]:
        match = re.search("(?i)cred|log ?in|logged|sign in", self._name) and re.match(_USER_AND_PASSWORD, self._after)
        if match:
            yield Given(Secrecy.PASSWORD, Secrecy.PASSWORD, match["value"], self._index, Bond.SAID)

    def _near(self) -> Iterator[Given]:
        if self._name.lower() == "pass":
            return
        other = re.search(_SOMETHING_ELSE, self._after)
        words = [word[0] for word in self._words_after() if not other or word.start() < other.start()]
        if not re.search(_SOMETHING_ELSE, self._before[-80:]):
            words += self._before.split()[-_NEAR_WORDS_BEFORE:]
        for word in words:
            if len(word) >= 12:
                yield self._given(word.lstrip("(").rstrip("),;"), Bond.NEAR)

    def _on_next_line(self) -> Iterator[Given]:
        if not re.fullmatch(_LEAVES_OPEN, self._after):
            return
        for below, line in enumerate(self._lines.all[self._index + 1 : self._index + 1 + _NEXT_LINES], 1):
            if re.match(_IN_BETWEEN, line):
                continue
            match = re.fullmatch(rf"{_CONTINUES}{VALUE},?\s*", line[:_REACH_CHARS])
            is_own_assignment = match and not match["key"] and re.match(r"\W*\w+=[^=]", match["value"])
            if match and not is_own_assignment:
                is_direct = match["key"] and not self._is_everyday
                yield self._given(match["value"], Bond.DIRECT if is_direct else Bond.SAID, below=below)
            return
