"""A todo or a seed."""

from phasemem.planning.extraction.source import Cuttings, Source


def read(source: Source) -> Cuttings:
    return Cuttings()
