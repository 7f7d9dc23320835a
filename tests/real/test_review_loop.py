"""A silent reversal is ruled on in real GSD and Claude Code, and the verdict travels in git."""

import json
import re
import shlex

import provide
import pytest
from gsd_kit import in_new_shell, install_gsd, path_of
from host_kit import Claude, Model
from kit import Checkout
from palace_kit import section

pytestmark = pytest.mark.real

REDIS, TABLE = "Parcel jobs run on a Redis queue.", "Parcel jobs are rows of a Postgres table."
PHASES = ("Stickers", "Queue", "Store", "Tracking")


@pytest.fixture
def depot(tmp_path, monkeypatch):
    """Phase 3 has just been discussed. Phase 1 was never begun."""
    monkeypatch.setenv("PATH", path_of(provide.node()))
    made = Checkout(tmp_path / "l'entrepôt [nord]")
    entries = "".join(f"### Phase {n}: {name}\n**Goal**: Parcel jobs.\n\n" for n, name in enumerate(PHASES, 1))
    made.write("ROADMAP.md", f"# Roadmap\n\n## v1.0 Parcels\n\n{entries}")
    made.write("STATE.md", "---\nmilestone: v1.0\n---\n\n# Project State\n\nPhase: 3 of 4 (Store)\n")
    made.write("phases/01-stickers/.gitkeep", "")
    made.phase("02-queue", "Every parcel is weighed twice.", REDIS, date="2026-02-01")
    made.phase("03-store", TABLE, date="2026-03-01")
    made.git("init")
    made.git("config", "user.name", "test")
    made.git("config", "user.email", "test@example.invalid")
    return made


def commit(gsd):
    """As GSD's workflows do after each of their own steps."""
    gsd.run("query", "commit", "docs: planning", "--files", ".planning")


def answer(sheet):
    """The sheet's own command, with the verdict that a model would give."""
    old, new = re.search(rf"- (\w+) D-02: {REDIS} \[near (\w+)", sheet).groups()
    verdicts = json.dumps([{"old": old, "new": new, "verdict": "replaced", "reason": "A table takes Redis's place."}])
    command = sheet.partition("```sh\n")[2].partition("```")[0]
    return "Bash", {"command": command.replace("\n[]\n", f"\n{verdicts}\n")}


def at_discuss_post(claude, gsd):
    hooks = {hook["kind"]: hook for hook in gsd.hooks("discuss:post")}
    assert hooks["contribution"]["into"] == "orchestrator"
    step = shlex.join([*gsd.command, *hooks["step"]["ref"]["command"].split(), "--phase", "3", "--raw"])
    claude.model.script = [("Bash", {"command": step}), answer]
    claude.run("-p", hooks["contribution"]["fragment"]["inline"], "--allowedTools=Bash")
    return claude.model.results[1]


def by_the_planner(claude, gsd):
    _, told, brief = claude.plan(gsd.fragment(), gsd.root / ".planning/phases/03-store/MEMORY-RECALL.md", answer)
    assert "Superseded (a model's ruling" in brief
    return told


def assert_shown_as_reversed(brief):
    [line] = [line for line in brief.split("\n") if REDIS in line]
    assert TABLE in line.partition("Superseded")[0] and line in section(brief, "Changed since")


@pytest.mark.parametrize("route", [at_discuss_post, by_the_planner])
def test_the_verdict_reaches_the_next_brief_and_a_clone_and_so_does_its_undoing(depot, home, tmp_path, route):
    gsd = install_gsd(depot, "claude", "global")
    with Model() as model:
        claude = Claude(depot, home, model)
        claude.phasemem("install", "gsd")
        commit(gsd)
        told = route(claude, gsd)
    assert re.search(f"Closed: .*{REDIS}", told) and "--undo" in told
    assert depot.git("show", "--name-only", "--format=").split() == [".planning/phases/03-store/MEMORY-RULINGS.md"]
    assert_shown_as_reversed(depot.json("recall", "--phase", 4)["text"])

    gsd.run("phase", "remove", "1")
    for folder in ("01-queue", "02-store"):
        depot.finish(folder, f"The {folder} service")
    gsd.run("milestone", "complete", "v1.0", "--confirm", "--force")
    assert (depot.planning / "milestones/v1.0-phases/02-store/MEMORY-RULINGS.md").is_file()
    commit(gsd)
    depot.git("clone", ".", tmp_path / "clone")
    clone, theirs = Checkout(tmp_path / "clone"), {"PHASEMEM_PALACE": str(tmp_path / "empty palace")}
    assert_shown_as_reversed(clone.json("recall", "--topic", "parcel jobs", env=theirs)["text"])

    depot.json("supersede", "1 D-02", "--undo")
    commit(gsd)
    clone.git("pull")
    assert REDIS in section(clone.json("recall", "--topic", "parcel jobs", env=theirs)["text"], "Prior decisions")


def test_nothing_is_committed_where_gsd_is_told_not_to_commit_docs(depot):
    gsd = install_gsd(depot, "claude", "global")
    commit(gsd)
    gsd.run("config-set", "commit_docs", "false")
    before = depot.git("rev-parse", "HEAD")
    done = in_new_shell(answer(depot.json("review")["text"])[1]["command"], depot.root)
    assert done.returncode == 0, done.stderr
    assert depot.git("rev-parse", "HEAD") == before
    assert depot.json("why", "2 D-02")["status"] == "superseded"
