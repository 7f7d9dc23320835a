"""An artifact's text, taken apart once for whichever reader gets it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.syntax import blanking, decision_starts, lenient_yaml, markdown, prose
from phasemem.planning.syntax.blocks import Document
from phasemem.planning.syntax.markdown import Line
from phasemem.text import typography

_TITLE_OPENING = regex(r"^(?:phase|fase|quick task|debug(?: session)?)\b[^:：]{0,30}[:：]\s*", re.I)
_TITLE_ENDING = regex(r"[ :—–-]*\b(?:context|contexto|summary)$", re.I)
_TITLE_CHARS = 300


@dataclass(frozen=True, slots=True)
class Cuttings:
    """What a reader gives."""

    excerpts: list[Excerpt] = field(default_factory=list)
    #: What it could not read, as opposed to what the artifact does not have.
    unread: list[str] = field(default_factory=list)


class Source:
    """Raises `Refused` for front matter past the limits."""

    def __init__(self, text: str, tidy: bool = True, quick_task: str = "") -> None:
        """Without `tidy`, it is taken apart as release 0.1.0 did, which shows the ids that its items had then."""
        given = typography.composed(text).replace("\r\n", "\n").replace("\r", " ")
        self.is_tidy = tidy
        #: The name of the quick task's folder that the artifact is in, if it is in one.
        self.quick_task = quick_task
        self.text = given
        #: The lines on which the conflicts of an unfinished merge start. Both their sides are blanked in `text`.
        self.conflicts: list[int] = []
        if tidy:
            self.text, self.conflicts = blanking.without_conflicts(typography.plain(given))
        self.was_tidied = self.text != given
        #: `body` is `text` with the lines of its front matter blanked.
        self.front, self.body, self.unread_front = lenient_yaml.split(self.text)

    @cached_property
    def document(self) -> Document:
        """The body's Markdown. It is slow to parse, so the reader of a long artifact that gives little does without."""
        return markdown.parse(self.body, self._separated)

    def _separated(self, lines: list[Line]) -> list[Line]:
        if not self.is_tidy:
            return lines
        separated = decision_starts.separated(lines)
        self.was_tidied |= separated != lines
        return separated

    @property
    def is_parsed(self) -> bool:
        return "document" in vars(self)

    @property
    def title(self) -> str:
        """Without the phase's number and the artifact's kind."""
        title = _TITLE_OPENING.sub("", prose.plain(self.document.title))
        return _TITLE_ENDING.sub("", title[:_TITLE_CHARS]).strip()
