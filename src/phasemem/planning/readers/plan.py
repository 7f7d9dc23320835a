"""PLAN: its objective. The rest is how the work was to be run, and is only searched."""

import re

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose

#: Its first paragraph.
_OBJECTIVE = regex(r"^<objective>\s*+(?!</)(.+?)(?:\n[ \t]*\n|\n?</objective>|\Z)", re.I | re.M | re.S)
#: The same in a plan that has headings for tags.
_UNDER_A_HEADING = regex(
    r"^#{2,3} (?:objective|goal|objetivo):?[ \t]*\n\s*+(?!#)(.+?)(?:\n[ \t]*\n|\n#|\n?\Z)", re.I | re.M | re.S
)


def read(source: Source) -> Cuttings:
    objective = _OBJECTIVE.search(source.body) or _UNDER_A_HEADING.search(source.body)
    if not objective or prose.is_placeholder(objective[1]):
        return Cuttings()
    line = source.body.count("\n", 0, objective.start(1)) + 1
    return Cuttings([Excerpt(ItemKind.GOAL, " ".join(objective[1].split()), line, line + objective[1].count("\n"))])
