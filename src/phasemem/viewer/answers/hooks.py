"""Phases against hooks, and the skips that have no place among them."""

from phasemem.ipc.wire import POINTS
from phasemem.memory.upkeep.coverage import Coverage
from phasemem.viewer import cards
from phasemem.viewer.request import Request


def hooks(request: Request) -> object:
    view = request.view
    coverage = Coverage(request.palace.project, view, POINTS)
    return {
        "points": POINTS,
        "rows": [{**cards.of_phase(view, phase), "cells": cells} for phase, cells in coverage.rows()],
        "strays": coverage.strays(),
    }
