"""What a parsed artifact is made of. Using these does not load the parser."""

import re
from dataclasses import dataclass, field


@dataclass(slots=True)
class Block:
    """A `paragraph`, a list's `item` or a table's `row`. `text` is its own words, unwrapped."""

    kind: str
    text: str
    line: int
    end_line: int
    children: list["Block"] = field(default_factory=list)
    #: For a row: its table's column names, each with this row's cell.
    cells: tuple[tuple[str, str], ...] = ()

    def whole(self, depth: int = 0) -> str:
        """Its text with all that is nested in it."""
        parts = [self.text]
        for block in self.children:
            marker = "" if block.kind == "paragraph" else "- "
            parts.append("  " * depth + marker + block.whole(depth + 1))
        return "\n".join(part for part in parts if part)


@dataclass(slots=True)
class Section:
    """The blocks under one heading. `headings` runs from the outermost to its own, without the title."""

    tag: str
    headings: tuple[str, ...]
    line: int
    blocks: list[Block] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def under(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(heading) for heading in self.headings)


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    sections: list[Section]
    #: The line at which a limit ended the parse, if one did.
    unread_from: int = 0
