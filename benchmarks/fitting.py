"""Fit the weights of a linear ranking, and judge them on projects that they have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

PENALTY = 1.0
MOST_STEPS = 100
# A step that promises to lower the loss by less than this is not worth taking.
SMALLEST_GAIN = 1e-9


@dataclass(frozen=True, eq=False)
class Case:
    """One choice: a row of `signals` for each candidate, and whether that candidate was `wanted`."""

    project: str
    signals: Floats
    wanted: NDArray[np.bool_]


def fit(cases: Sequence[Case], penalty: float = PENALTY) -> Floats:
    """The weights under which `case.signals @ weights` puts the wanted candidates first.

    They minimise the cross-entropy of a softmax over each case's candidates, plus `penalty / 2` times their squares.
    Every case counts once, however many candidates it wants. One that wants none is ignored.
    """
    telling = [case for case in cases if case.wanted.any()]
    if not telling:
        raise ValueError("no case has a wanted candidate, so there is nothing to fit")
    weights = np.zeros(telling[0].signals.shape[1])
    for _ in range(MOST_STEPS):
        gradient, curvature = _derivatives(telling, weights, penalty)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < SMALLEST_GAIN:
            break
        # Newton's step can overshoot where the softmax is nearly certain.
        loss = _loss(telling, weights, penalty)
        while _loss(telling, weights - step, penalty) > loss:
            step = step / 2
        weights = weights - step
    return weights


def fit_odds(signals: Floats, is_wanted: Floats, penalty: float = PENALTY) -> Floats:
    """The weights under which `signals @ weights` is the log of the odds that a row is wanted."""
    nothing = np.zeros(signals.shape[1])
    # A logistic regression is a softmax over each row and a row of zeros.
    pairs = [
        Case("", np.array([row, nothing]), np.array([bool(wanted), not wanted]))
        for row, wanted in zip(signals, is_wanted, strict=True)
    ]
    return fit(pairs, penalty)


def held_out(cases: Sequence[Case], penalty: float = PENALTY) -> Iterator[tuple[Case, Floats]]:
    """Each case, in order, with the weights fitted on the other projects alone."""
    projects = {case.project for case in cases}
    if len(projects) == 1:
        raise ValueError("leaving one project out needs cases from at least two")
    without = {project: fit([case for case in cases if case.project != project], penalty) for project in projects}
    for case in cases:
        yield case, without[case.project]


def _log_chances(case: Case, weights: Floats) -> Floats:
    scores = case.signals @ weights
    return scores - np.logaddexp.reduce(scores)


def _loss(cases: Sequence[Case], weights: Floats, penalty: float) -> float:
    surprise = sum(-_log_chances(case, weights)[case.wanted].mean() for case in cases)
    return float(surprise + penalty / 2 * (weights @ weights))


def _derivatives(cases: Sequence[Case], weights: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The gradient and the Hessian of the loss."""
    gradient = penalty * weights
    curvature = penalty * np.eye(len(weights))
    for case in cases:
        chances = np.exp(_log_chances(case, weights))
        expected = chances @ case.signals
        gradient += expected - case.signals[case.wanted].mean(axis=0)
        centred = case.signals - expected
        curvature += (centred.T * chances) @ centred
    return gradient, curvature
