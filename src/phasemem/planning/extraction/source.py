"""An artifact's text, taken apart once for whichever reader gets it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from phasemem.files import normalised
from phasemem.model import Excerpt
from phasemem.planning.syntax import lenient_yaml, markdown, prose
from phasemem.planning.syntax.markdown import Document

_TITLE_OPENING = re.compile(r"^(?:phase|fase|quick task|debug(?: session)?)\b[^:：]{0,30}[:：]\s*", re.I)
_TITLE_ENDING = re.compile(r"[ :—–-]*\b(?:context|contexto|summary)$", re.I)
_TITLE_CHARS = 300


@dataclass(frozen=True, slots=True)
class Cuttings:
    """What a reader gives."""

    excerpts: list[Excerpt] = field(default_factory=list)
    #: What it could not read, as opposed to what the artifact does not have.
    unread: list[str] = field(default_factory=list)


class Source:
    """Raises `Refused` for front matter past the limits."""

    def __init__(self, text: str) -> None:
        self.text = normalised(text).replace("\r\n", "\n").replace("\r", " ")
        #: `body` is `text` with the lines of its front matter blanked.
        self.front, self.body, self.unread_front = lenient_yaml.split(self.text)

    @cached_property
    def document(self) -> Document:
        """The body's Markdown. It is slow to parse, so the reader of a long artifact that gives little does without."""
        return markdown.parse(self.body)

    @property
    def is_parsed(self) -> bool:
        return "document" in vars(self)

    @property
    def title(self) -> str:
        """Without the phase's number and the artifact's kind."""
        title = _TITLE_OPENING.sub("", prose.plain(self.document.title))
        return _TITLE_ENDING.sub("", title[:_TITLE_CHARS]).strip()
