"""Keep stored text from acting as markup: in Markdown, and in a prompt's tags."""

import re
from collections.abc import Callable
from functools import lru_cache

from phasemem.patterns import regex

#: An escaped character, which opens nothing; a code span; or backticks that close nothing.
_CODE = regex(r"\\[!-/:-@\[-`{-~]|(?P<span>(?P<ticks>`++)(?:[^`]|(?!(?P=ticks)(?!`))`++){1,400}?(?P=ticks)(?!`))|`+")
_BOLD = regex(r"(?<![\w*/.])\*\*(?=[^\s*/.,)])|(?<=[^\s*/(])\*\*(?![*/])")
_ITALIC = regex(r"(?<![\w*/.\\])\*(?=[\w\0])([^*]{1,200}?)(?<=[\w.!?\0])\*(?![\w*/])")
#: Of two words or more, since `_name_` may be a name.
_UNDERSCORED = regex(r"(?<![\w/.\\])_(?=[^\s_]{1,60} )([^_]{1,200}?)(?<=[^\s_])_(?!\w)")
#: What GitHub would link by itself, and names such as `__init__.py` or `src/**/*.ts`. These read best as code.
_LITERAL = regex(
    r"((?:(?:https?|ftp)://|www\.|mailto:|xmpp:)[^\s<>`]*[^\s<>`.,;:!?)\]\"'\\]"
    r"|(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w./*@-])(?=[\w./*@-]*(?:[^\W_]_+(?![^\W_]|_)|[/._-]\*|\*[/.]\w))[\w./*@-]*[\w*/])",
    re.I,
)
#: Emphasis needs a closing mark, and a link its `](`. Without those, all else may stay as it is.
_CLOSER = regex(r"(?<=\S)(?:\*+|~+|_++(?![^\W_]))|(?<=\])(?:\(|:$)|(?<=!)\[|^(?:\*+|~+|_++(?![^\W_]))")
#: Stands for a code span, or marks its ends, while a line is worked on. No line holds it.
_SEAM = "\0"
_TAG_OPENING = regex(r"<(?=\s*/|[A-Za-z!?|])")
_BLOCK_OPENING = regex(r"^(?:\d+(?=[.)](?: |$))|(?=[#>]|[-+=]+(?: |$)|-(?: ?-){2}))")


def outside_code(line: str, change: Callable[[str], str], in_code: Callable[[str], str] = str) -> str:
    """`line` with `change` made to its prose, and `in_code` to each code span."""
    pieces = []
    start = 0
    for code in _CODE.finditer(line):
        if code["span"]:
            pieces += [change(line[start : code.start()]), in_code(code[0])]
            start = code.end()
    return "".join([*pieces, change(line[start:])])


def without_emphasis(line: str) -> str:
    """Without its author's bold and italics. `**kwargs` loses its stars too, unless it is written as code."""
    spans: list[str] = []

    def set_aside(code: str) -> str:
        spans.append(code)
        return _SEAM

    # Emphasis may reach over code, and bold may have been cut off at either end of the line.
    prose = _BOLD.sub("", f"'{outside_code(line.replace(_SEAM, ''), str, set_aside)}'")[1:-1]
    pieces = _UNDERSCORED.sub(r"\1", _ITALIC.sub(r"\1", prose)).split(_SEAM)
    return "".join(piece + code for piece, code in zip(pieces, [*spans, ""], strict=True))


@lru_cache(maxsize=4096)
def inert(line: str) -> str:
    """One line of Markdown that shows as it reads. Only its code spans stay markup, and they close no tag."""
    line = outside_code(line, _inert_prose, in_code=lambda code: _SEAM + re.sub(r"<(?=\s*/)", r"<\\", code) + _SEAM)
    # A space keeps a code span's backticks from running into others, or from being escaped.
    line = re.sub(f"(?<=[`\\\\]){_SEAM}+(?=`)", " ", line).replace(_SEAM, "")
    return _BLOCK_OPENING.sub(lambda opening: opening[0] + "\\", line, count=1)


def _inert_prose(prose: str) -> str:
    pieces = _LITERAL.split(prose)
    pieces[::2] = map(_escaped, pieces[::2])
    pieces[1::2] = (f"{_SEAM}`{literal}`{_SEAM}" for literal in pieces[1::2])
    return "".join(pieces)


def _escaped(prose: str) -> str:
    def escape(marks: re.Match[str]) -> str:
        return "".join(f"\\{mark}" for mark in marks[0])

    pieces = re.split(r"(\\[!-/:-@\[-`{-~])", prose)
    pieces[::2] = [_CLOSER.sub(escape, piece).replace("`", "\\`") for piece in pieces[::2]]
    return _TAG_OPENING.sub("&lt;", "".join(pieces))
