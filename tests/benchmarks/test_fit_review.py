"""benchmarks/fit_review.py, run as the manual shows it."""

import json
import subprocess
import sys

from kit import REPOSITORY, Checkout

OLD = ("Jobs run on a Redis queue", "Carts expire after 30 days", "Invoices have no gaps", "Logs rotate weekly")
NEW = "Jobs run from a Postgres queue"


def place(root, folder, words):
    [path] = (root / ".planning" / "phases" / folder).glob("*CONTEXT.md")
    line = next(number for number, text in enumerate(path.read_text().splitlines(), 1) if words in text)
    return {"path": path.relative_to(root).as_posix(), "line": line}


def labelled_history(root, sure=True):
    checkout = Checkout(root)
    checkout.phase("01-jobs", *OLD, date="2026-01-01")
    checkout.phase("02-store", NEW, "Photos are square", date="2026-02-01")
    return [
        {"old": place(root, "01-jobs", OLD[0]), "new": place(root, "02-store", NEW), "extent": "whole", "sure": sure}
    ]


def run(folder, labels):
    (folder / "labels.json").write_text(json.dumps(labels))
    script = [sys.executable, REPOSITORY / "benchmarks" / "fit_review.py", "--model", "none", "--json"]
    return subprocess.run([*script, "labels.json", *labels], cwd=folder, capture_output=True, text=True)


def test_reversals_that_share_words_teach_words(tmp_path):
    result = json.loads(run(tmp_path, {name: labelled_history(tmp_path / name) for name in ("shop", "blog")}).stdout)
    assert result["reversed"] == 2
    assert max(result["weights"], key=result["weights"].get) == "words"
    assert result["weights"]["meaning"] == 0
    assert result["found_held_out"]["10"] == 1


def test_labels_with_no_sure_reversal_are_refused(tmp_path):
    done = run(tmp_path, {"shop": labelled_history(tmp_path / "shop", sure=False)})
    assert done.returncode == 1
    assert "no label names a sure reversal" in done.stderr
