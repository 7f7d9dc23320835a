"""benchmarks/fit_use.py, run as the manual shows it."""

import json
import subprocess
import sys

from kit import REPOSITORY, Checkout
from palace_kit import call

ON_SUBJECT = ("Refunds go to the card that paid", "A refund needs the order's receipt", "Refunds are whole cents")
OTHERS = ("Logs rotate weekly", "Photos are square", "The footer is grey")


def graded(root):
    checkout = Checkout(root)
    checkout.phase("01-shop", *ON_SUBJECT, *OTHERS, date="2026-01-01")
    checkout.phase("02-refunds", "A refund may be partial", goal="Refund part of an order.", date="2026-02-01")
    items = [call(checkout, "search", text).items[0] for text in (*ON_SUBJECT, *OTHERS)]
    useful = {item.id: "efund" in item.text for item in items}
    return {"project": str(root), "phase": ".planning/phases/02-refunds", "useful": useful}


def run(folder, grades):
    (folder / "grades.json").write_text(json.dumps(grades))
    script = [sys.executable, REPOSITORY / "benchmarks" / "fit_use.py", "--model", "none", "--json"]
    return subprocess.run([*script, "grades.json"], cwd=folder, capture_output=True, text=True)


def test_one_projects_grades_pick_out_the_others_useful_entries(tmp_path):
    result = json.loads(run(tmp_path, [graded(tmp_path / name) for name in ("shop", "kiosk")]).stdout)
    assert (result["entries"], result["useful"]) == (12, 6)
    assert result["held_out"][0] == {"least": 0, "kept": 6, "useful": 6}


def test_one_project_is_too_few(tmp_path):
    done = run(tmp_path, [graded(tmp_path / "shop")])
    assert done.returncode == 2
    assert "at least two" in done.stderr
