"""VERIFICATION: its gaps, which are written as a UAT's are."""

import re

from phasemem.patterns import regex
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.readers import uat

_GAPS_HEADING = regex(r"^#+ gaps$", re.I | re.M)


def read(source: Source) -> Cuttings:
    # It is long, and without that heading nothing in it needs a parse.
    return uat.read(source) if _GAPS_HEADING.search(source.body) else uat.listed_gaps(source)
