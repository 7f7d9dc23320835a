"""The same questions, put to the real GSD and to phasemem. Each difference here is listed in docs/projects.md."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import provide
import pytest
from host_kit import Claude, Model, blocks
from kit import Checkout
from layout_kit import FOLDERS, ROOTS, STATES, build, with_workstreams, worktree

from phasemem.checkout.pointers import SESSION_VARIABLES, TERMINAL_VARIABLES
from phasemem.checkout.project import find_project
from phasemem.errors import NotFound
from phasemem.planning import layout, state
from phasemem.planning.choose import choose_phase
from phasemem.planning.syntax import names

pytestmark = pytest.mark.real


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("pointers")))


def ask(start, *arguments, stdin=subprocess.DEVNULL):
    command = [provide.node() / "node", provide.host("gsd") / "gsd-tools", *arguments]
    done = subprocess.run(command, cwd=start, stdin=stdin, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def roots(start):
    """GSD's answer, then ours."""
    return Path(ask(start, "init", "todos")["project_root"]), Path(find_project(str(start)).root)


def ours(start, typed, workstream=None):
    project = find_project(str(start), workstream)
    try:
        return choose_phase(project, layout.scan(project), typed).dir
    except NotFound:
        return None


def folders(start, typed):
    """GSD's answer, then ours."""
    return ask(start, "find-phase", typed)["directory"], ours(start, typed)


def pay(workstream):
    return f".planning/workstreams/{workstream}/phases/02-pay"


def make(project, *places):
    for place in places:
        project.write(f"{place if '/' in place else f'phases/{place}'}/.gitkeep", "")


@pytest.mark.parametrize(("parts", "start", "root"), ROOTS.values(), ids=ROOTS)
def test_root(tmp_path, monkeypatch, parts, start, root):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert roots(build(tmp_path, parts, start)) == (tmp_path / root,) * 2


@pytest.mark.parametrize("place", ["linked", "shop/.claude/worktrees/one"])
def test_worktree_without_plans(project, tmp_path, place):
    linked = worktree(project, tmp_path / place, has_plans=False)
    assert roots(linked) == roots(linked / "src") == (project.root,) * 2


def test_worktree_of_a_sub_repo(project, tmp_path):
    project.write("config.json", '{"sub_repos": ["api"]}')
    api = Checkout(project.root / "api")
    api.planning.rmdir()
    assert roots(worktree(api, tmp_path / "linked", has_plans=False)) == (project.root,) * 2


def test_submodule_is_its_own_project(project, tmp_path):
    library = Checkout(tmp_path / "library")
    library.commit()
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    assert roots(project.root / "lib") == (project.root / "lib",) * 2


def test_worktree_with_plans_differs_only_in_a_subfolder(project, tmp_path):
    linked = worktree(project, tmp_path / "linked", has_plans=True)
    assert roots(linked) == (linked, linked)
    assert roots(linked / "src") == (project.root, linked)


def test_root_differs_where_gsd_finds_no_project(tmp_path):
    deep = build(tmp_path, ["a={}"], "a" + "/x" * 11)
    assert roots(deep) == (deep, tmp_path / "a")
    unplanned = build(tmp_path, ["b/.git"], "b/src")
    assert roots(unplanned) == (unplanned, tmp_path / "b")


def test_each_session_key_outranks_the_later_ones(project, monkeypatch):
    with_workstreams(project)
    store = (provide.host("gsd") / "gsd-tools").resolve().parent / "lib/active-workstream-store.cjs"
    listed = store.read_text().partition("SESSION_ENV_KEYS = [")[2].partition("]")[0]
    assert tuple(re.findall(r"(?m)^ *'(\w+)',", listed)) == SESSION_VARIABLES
    keys = (*SESSION_VARIABLES, *TERMINAL_VARIABLES)
    for at, variable in enumerate(reversed(keys)):
        monkeypatch.setenv(variable, f"/dev/é %{at}:" + "x" * 20 * at)
        chosen = ("web", "till")[at % 2]
        ask(project.root, "workstream", "set", chosen)
        assert ours(project.root, "2") == pay(chosen), variable
    assert not (project.planning / "active-workstream").exists()


def test_terminal_names_the_session(project):
    with_workstreams(project)
    ends = pty.openpty()
    try:
        ask(project.root, "workstream", "set", "till", stdin=ends[1])
        theirs = ask(project.root, "find-phase", "2", stdin=ends[1])["directory"]
        done = project.run("recall", "--json", stdin=ends[1])
    finally:
        for end in ends:
            os.close(end)
    assert json.loads(done.stdout)["path"] == f"{theirs}/MEMORY-RECALL.md"


def test_flag_then_variable_then_session_then_marker(project, monkeypatch, tmp_path):
    with_workstreams(project)
    make(project, "02-flat")
    ask(project.root, "workstream", "set", "web")
    monkeypatch.setenv("TMP", os.environ["TMPDIR"])
    monkeypatch.setenv("TEMP", str(tmp_path))
    monkeypatch.delenv("TMPDIR")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert folders(project.root, "2") == (pay("web"),) * 2
    ask(project.root, "workstream", "set", "till")
    assert folders(project.root, "2") == (pay("till"),) * 2
    assert project.json("hook", "plan:pre")["path"] == f"{pay('till')}/MEMORY-RECALL.md"
    with monkeypatch.context() as patch:
        patch.setenv("GSD_WORKSTREAM", " web ")
        assert folders(project.root, "2") == (pay("web"),) * 2
        theirs = ask(project.root, "find-phase", "2", "--ws", "till")["directory"]
        assert theirs == ours(project.root, "2", "till") == pay("till")
    (project.planning / "workstreams/till").rename(tmp_path / "gone")
    assert folders(project.root, "2") == (".planning/phases/02-flat",) * 2


def test_tools_in_claude_code_follow_its_session(project, home, monkeypatch):
    session = "0b5e7a52-3c1d-4e8f-9a60-2f4d6c8b1e37"
    with_workstreams(project)
    ask(project.root, "workstream", "set", "web")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ID", session)
        ask(project.root, "workstream", "set", "till")
    with Model() as model:
        claude = Claude(project, home, model)
        claude.phasemem("install", "claude")
        claude.say("Recall.", "--session-id", session, calls=[("recall", {})], TMPDIR=os.environ["TMPDIR"])
        assert json.loads(model.results[0])["path"] == f"{pay('till')}/MEMORY-RECALL.md"
        assert "till payments" in blocks(model.told, "wakeup")[0]


def test_pointers_differ_in_a_subfolder(project):
    with_workstreams(project)
    ask(project.root, "workstream", "set", "till")
    (project.root / "src").mkdir()
    assert folders(project.root / "src", "2") == (None, pay("till"))


def test_subproject(project, monkeypatch):
    make(project, "02-top", "billing/phases/02-tax", "billing/workstreams/web/phases/02-pay", "workstreams/web/phases")
    project.configure(recall_budget=900)
    monkeypatch.setenv("GSD_PROJECT", "billing")
    project.write("billing/active-workstream", "web")
    assert folders(project.root, "2") == (".planning/billing/phases/02-tax",) * 2
    project.write("active-workstream", "web")
    assert folders(project.root, "2") == (".planning/billing/workstreams/web/phases/02-pay",) * 2
    assert ask(project.root, "config-get", "phasemem.recall_budget") == project.palace().settings.recall_budget == 900


def phases_in_hand(project, text):
    project.write("STATE.md", f"{text}\n")
    theirs = ask(project.root, "state-snapshot")["current_phase"]
    return theirs or "", state.current_phase(find_project(str(project.root)))


@pytest.mark.parametrize(("text", "number"), STATES.items())
def test_phase_in_hand(project, text, number):
    assert phases_in_hand(project, text) == (number, number)


def test_milestone_prefixed_phase_in_hand_differs(project):
    assert phases_in_hand(project, "## Current Position\nPhase: 2-01 (Cart)") == ("2", "2-01")


@pytest.mark.parametrize(("places", "meanings"), FOLDERS.values(), ids=FOLDERS)
def test_typed_id(project, places, meanings):
    make(project, *places)
    for typed, at in meanings.items():
        expected = None if at is None else f".planning/phases/{places[at]}"
        assert folders(project.root, typed) == (expected, expected), typed


def test_custom_and_bracket_ids_differ(project):
    project.write("ROADMAP.md", "# Roadmap\n")
    added = ask(project.root, "phase", "add", "Log in", "--id", "AUTH")["directory"]
    assert folders(project.root, "AUTH") == (None, added)
    project.write("config.json", '{"phase_id_convention": "bracket"}')
    make(project, "CK.02-01-cart")
    assert folders(project.root, "CK.02-01") == (None, ".planning/phases/CK.02-01-cart")


def test_live_phases_are_gsds_and_those_that_it_leaves_out(project):
    make(project, "00-spike", "03-cart", "03.1-fix", "03A-tax", "10-ship", "12-later", "999.1-idea")
    make(project, "milestones/v1.0-phases/01-base")
    project.write("STATE.md", "---\nmilestone: v2.0\n---\n")
    entries = "".join(f"### Phase {number}: Work\n\n" for number in ("3", "3.1", "3A", "10"))
    project.write("ROADMAP.md", f"# Roadmap\n\n## v2.0 Shop\n\n{entries}## v3.0 Later\n\n### Phase 12: Work\n")
    theirs = ask(project.root, "phases", "list")["directories"]
    found = layout.scan(find_project(str(project.root))).phases
    live = [phase.name for phase in sorted(found, key=names.rank_of) if not phase.archived]
    assert live == ["00-spike", *theirs, "12-later", "999.1-idea"]
    assert ours(project.root, None) == f".planning/phases/{theirs[-1]}"
    assert folders(project.root, "1") == (".planning/milestones/v1.0-phases/01-base", None)
