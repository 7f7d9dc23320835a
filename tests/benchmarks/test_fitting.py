"""Fitting a ranking's weights, and leaving a project out."""

import numpy as np
import pytest
from fitting import Case, fit, held_out


def preferring(signal, project="shop", size=1.0):
    """Two candidates with one signal each, of which the one with this signal is wanted."""
    return Case(project, size * np.eye(2), np.arange(2) == signal)


def test_the_weights_behind_random_choices_are_recovered():
    random = np.random.default_rng(0)
    true = np.array([2.0, -1.0, 0.0])
    cases = []
    for _ in range(800):
        signals = random.normal(size=(6, 3))
        chosen = np.argmax(signals @ true + random.gumbel(size=6))
        cases.append(Case("shop", signals, np.arange(6) == chosen))
    assert fit(cases) == pytest.approx(true, abs=0.2)


@pytest.mark.parametrize("size", [1.0, 1e4])
def test_the_penalty_bounds_a_signal_that_is_never_wrong(size):
    cases = [preferring(0, size=size)]
    assert 0 < fit(cases, penalty=100)[0] < fit(cases)[0] < 1


def test_a_case_that_wants_nothing_is_ignored():
    idle = Case("shop", np.eye(2), np.zeros(2, dtype=bool))
    assert fit([preferring(0), idle]) == pytest.approx(fit([preferring(0)]))
    with pytest.raises(ValueError, match="nothing to fit"):
        fit([idle])


def test_a_case_gets_weights_that_never_saw_its_project():
    cases = [preferring(0, "shop"), preferring(1, "blog"), preferring(0, "shop")]
    pairs = list(held_out(cases))
    assert [case for case, _ in pairs] == cases
    assert [weights.argmax() for _, weights in pairs] == [1, 0, 1]


def test_a_lone_project_cannot_be_left_out():
    with pytest.raises(ValueError, match="at least two"):
        list(held_out([preferring(0)]))
