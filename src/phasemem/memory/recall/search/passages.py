"""A passage as a hit shows it: without the tags that give an artifact its structure, and sentence by sentence."""

from phasemem.patterns import regex
from phasemem.text.markup import outside_code

#: An opening tag that follows a letter is a type's argument, as in `List<name>`.
_TAG = regex(r"""(?:</|(?<!\w)<)([a-z][a-z\d_-]*)(?:\s+[\w-]+=(?:"[^"]*"|'[^']*'|[\w:-]+))*\s*/?>""")
_OPENS_A_LINE = regex(r"(?m)(?:^[ \t]*|(?<=>))<([a-z][a-z\d_-]*)[ >]")
_CLOSING = regex(r"</([a-z][a-z\d_-]*)>")
#: GSD's own, which count even where a writer forgot to close one.
_USUAL_TAGS = frozenset(
    "objective context tasks task action verify automated done files behavior read_first acceptance_criteria "
    "verification success_criteria output execution_context domain decisions specifics deferred".split()
)
_FENCE = regex(r"(?m)^[ \t]*(?:```|~~~)[^`\n]*$")
#: Before a list's item, a table's row, a heading or a paragraph, and after a full stop.
_BREAK = regex(r"(?=\n[ \t]*(?:[-*+] |\d+\. |[|#\n]))|(?<=[.!?])(?=\s+[^a-z\s])|(?<=[。！？])")


class Untagger:
    """For the stretches of one text. A tag is its structure when it opens a line somewhere in it, and is closed."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._names = _USUAL_TAGS | (set(_OPENS_A_LINE.findall(text)) & set(_CLOSING.findall(text)))

    def stretch(self, start: int, stop: int) -> str:
        is_in_fence = len(_FENCE.findall(self._text, 0, start)) % 2 == 1
        lines = []
        for line in self._text[start:stop].split("\n"):
            if _FENCE.match(line):
                is_in_fence = not is_in_fence
            bare = line if is_in_fence and not self._is_usual_tag(line) else outside_code(line, self._untagged)
            if bare == line:
                lines.append(line)
            elif bare.strip():
                lines.append(bare.strip())
        return "\n".join(lines).strip()

    def _is_usual_tag(self, line: str) -> bool:
        """Alone on its line. Writers leave fences open, and what follows one is then no code."""
        tag = _TAG.fullmatch(line.strip())
        return tag is not None and tag[1] in _USUAL_TAGS

    def _untagged(self, prose: str) -> str:
        return _TAG.sub(lambda tag: " " if tag[1] in self._names else tag[0], prose)


def sentences(text: str) -> list[str]:
    """Joined, they are `text` again."""
    return [sentence for sentence in _BREAK.split(text) if sentence]
