"""benchmarks/fit.py, run as the manual shows it."""

import json
import subprocess
import sys

from kit import REPOSITORY, Checkout, context, plan, summary

PHASES = 13


def history(root, needed):
    """Each phase goes on to require the phase `needed(number)`, and to cite its second decision."""
    checkout = Checkout(root)
    for number in range(1, PHASES + 1):
        stem = f"phases/{number:02}-work/{number:02}"
        earlier = [needed(number)] if number > 1 else []
        steps = "".join(f"Follow Phase {other} D-02." for other in earlier)
        checkout.write(f"{stem}-CONTEXT.md", context(f"Keep {number} logs.", f"Run {number} workers."))
        checkout.write(f"{stem}-01-PLAN.md", plan("Build it.", [], steps))
        checkout.write(f"{stem}-01-SUMMARY.md", summary("A page", requires=[f"{other:02}-01" for other in earlier]))
    return root


def previous(number):
    return number - 1


def run(*arguments):
    command = [sys.executable, REPOSITORY / "benchmarks" / "fit.py", *arguments, "--model", "none"]
    return subprocess.run(command, capture_output=True, text=True)


def test_histories_that_lean_on_the_last_phase_teach_recency(tmp_path):
    shop = history(tmp_path / "shop", previous)
    blog = history(tmp_path / "blog", previous)
    results = json.loads(run(shop, blog / ".planning", "--json").stdout)
    phases = results["phases"]
    assert (phases["cases"], results["items"]["cases"]) == (6, 24)
    assert max(phases["fitted"], key=phases["fitted"].get) == "recent"
    assert phases["found_held_out"] == 1
    assert results["items"]["fitted"]["phase_is_related"] > 0


def test_a_decision_that_every_phase_cites_teaches_citations(tmp_path):
    shop = history(tmp_path / "shop", lambda number: 1)
    fitted = json.loads(run(shop, "--json").stdout)["items"]["fitted"]
    assert max(fitted, key=fitted.get) == "cited_by_related_phases"


def test_a_project_given_twice_is_not_held_out_against_itself(tmp_path):
    shop = history(tmp_path / "shop", previous)
    printed = run(shop, shop / ".planning").stdout
    assert "phases: 3 wanted in 3 cases" in printed
    assert [line.split()[-1] for line in printed.splitlines() if "found among" in line] == ["-", "-"]


def test_a_history_without_answers_says_so(project):
    assert run(project.root).stdout.count("nothing to learn from") == 3


def test_a_folder_without_a_history_is_refused(tmp_path):
    done = run(tmp_path)
    assert done.returncode == 2
    assert "there is no .planning/" in done.stderr
