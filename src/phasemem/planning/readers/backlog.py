"""A list of what was put off."""

from phasemem.planning.extraction.source import Cuttings, Source


def read(source: Source) -> Cuttings:
    return Cuttings()
