"""Memory reaches the planner wherever GSD runs. GSD is installed as npx does, and commands run as they are shown."""

import json
import shlex
import shutil
import tomllib

import provide
import pytest
from gsd_kit import example, in_new_shell, install_gsd, path_of, script, shown_commands
from host_kit import Claude, Model
from kit import REPOSITORY, Checkout, tree

from phasemem.checkout.project import find_project
from phasemem.hosts import gsd as gsd_host
from phasemem.hosts.bundles import PROGRAM, asset_files
from phasemem.hosts.changes import GSD_LEDGER, Changes
from phasemem.hosts.switch import switch_on

pytestmark = pytest.mark.real

BRIEF = ".planning/phases/04-monthly-invoices/MEMORY-RECALL.md"
CENTS = "Money is stored as whole cents"


@pytest.fixture
def bikes(tmp_path, monkeypatch):
    """The example in git, with memory off."""
    monkeypatch.setenv("PATH", path_of(provide.node()))
    made = example(tmp_path / "vélos [en] ville")
    made.write("config.json", '{"mode": "yolo"}')
    made.commit()
    return made


def plans_with_memory(project, fragment):
    """Whether the planner's command, run in a subfolder, writes the brief."""
    (project.root / BRIEF).unlink(missing_ok=True)
    done = in_new_shell(shown_commands(fragment)[0], project.planning / "phases")
    assert (done.returncode, done.stderr) == (0, "")
    return BRIEF in done.stdout and CENTS in (project.root / BRIEF).read_text()


def hooks_check(project, **options):
    [check] = [each for each in project.json("doctor", **options)["checks"] if each["name"] == "hooks"]
    return f"{check['status']}: {check['detail']}"


def outside_the_data_folder(home):
    return {name: held for name, held in tree(home).items() if not name.startswith(".local")}


def test_a_planner_in_claude_code_runs_the_command_and_reads_the_brief(bikes, home):
    gsd = install_gsd(bikes, "claude", "global")
    with Model() as model:
        claude = Claude(bikes, home, model)
        claude.phasemem("install", "gsd")
        results = claude.plan(gsd.fragment(), bikes.root / BRIEF)
        assert "phasemem-curator" in json.dumps(model.last) and "phasemem-recall" in model.told
    assert f"wrote {BRIEF}" in results[0]
    assert CENTS in results[1]


@pytest.mark.parametrize(
    ("runtime", "scope", "skills", "curator"),
    [
        ("codex", "global", ".codex/skills", "~/elsewhere/codex/agents/phasemem-curator.toml"),
        ("opencode", "local", ".opencode/skills", ".opencode/agents/phasemem-curator.md"),
    ],
)
def test_another_runtime_gets_it_all_in_its_own_folders(bikes, home, monkeypatch, runtime, scope, skills, curator):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere" / "codex"))
    gsd = install_gsd(bikes, runtime, scope)
    bikes.commit()
    before = tree(bikes.root), outside_the_data_folder(home)
    said = bikes.run("install", "gsd").stdout.decode()
    assert "Commit .planning/config.json" in said.partition("Next:\n")[2]
    assert (
        bikes.git("--no-optional-locks", "status", "--porcelain")
        == " M .planning/config.json\n?? .planning/phasemem/\n"
    )
    assert not (bikes.root / ".claude").exists() and not (home / ".claude").exists()
    assert hooks_check(bikes).startswith("ok")

    assert plans_with_memory(bikes, gsd.fragment())
    skill = (bikes.root / skills / "phasemem-recall" / "SKILL.md").read_text()
    assert CENTS in in_new_shell(shown_commands(skill)[0], bikes.root).stdout
    agent = (bikes.root / curator.replace("~", str(home))).read_text()
    if runtime == "codex":
        agent = tomllib.loads(agent)["developer_instructions"]
    assert "03-ride-billing: diary entry" in in_new_shell(shown_commands(agent)[0], bikes.root).stdout

    (bikes.root / BRIEF).unlink()
    bikes.json("uninstall", "gsd")
    assert (tree(bikes.root), outside_the_data_folder(home)) == before


def test_worktrees_and_clones(bikes, tmp_path):
    gsd = install_gsd(bikes, "claude", "global")
    bikes.json("install", "gsd")
    bikes.git("worktree", "add", tmp_path / "early")
    early = Checkout(tmp_path / "early")
    # GSD reads only the worktree's own switch, but a planner that the main checkout sends there has its brief.
    assert gsd.at(early).hooks("plan:pre") == []
    assert hooks_check(early).startswith("warn: GSD runs no hooks in this worktree")
    assert plans_with_memory(early, gsd.fragment())

    bikes.commit()
    bikes.git("worktree", "add", tmp_path / "later")
    bikes.git("clone", ".", tmp_path / "clone")
    for each in (Checkout(tmp_path / "later"), Checkout(tmp_path / "clone")):
        assert plans_with_memory(each, gsd.at(each).fragment())
        assert "1 unchanged" in gsd.at(each).run("phasemem", "discuss-post", "--phase", "4", "--raw").stdout
        assert hooks_check(each).startswith("ok: on")
    # Claude Code finds the main checkout's skills from a worktree, and not from a clone.
    assert "lacks our skills" not in str(Checkout(tmp_path / "later").json("doctor"))
    assert "lacks our skills" in str(Checkout(tmp_path / "clone").json("doctor"))
    stranger = {"HOME": str(tmp_path / "another home")}
    assert hooks_check(Checkout(tmp_path / "clone"), env=stranger).startswith("warn: hooks are not installed")


def test_uninstalling_one_project_leaves_another_its_memory(bikes, home, tmp_path, monkeypatch):
    gsd = install_gsd(bikes, "claude", "global")
    before = outside_the_data_folder(home)
    bikes.json("install", "gsd")
    other = example(tmp_path / "other")
    python = script(other.root / "venv" / "python", f'exec {shlex.quote(PROGRAM[0])} "$@"')
    monkeypatch.setattr(gsd_host, "PROGRAM", [str(python), *PROGRAM[1:]])
    with other.palace() as palace:
        palace.install("gsd")
    python.unlink()
    assert "which is gone" in hooks_check(bikes)

    assert str(bikes.root) in other.json("uninstall", "gsd")["notes"][0]
    assert plans_with_memory(bikes, gsd.fragment())
    assert (home / ".claude" / "agents" / "phasemem-curator.md").is_file()
    bikes.json("uninstall", "gsd")
    assert outside_the_data_folder(home) == before


def test_an_install_inside_the_project_is_moved_out_by_installing_again(bikes):
    """As release 0.1.0 left it: the capability in the project, and `.claude/` whatever the runtime."""
    gsd = install_gsd(bikes, "codex", "global")
    before = tree(bikes.root)
    old = Changes("gsd", find_project(str(bikes.root)), False, False)
    old.watch(bikes.root / GSD_LEDGER)
    old.will_create(bikes.root / ".gsd" / "capabilities" / "phasemem")
    gsd.run("capability", "install", REPOSITORY / "capability", "--scope", "project", "--yes")
    for name, text in asset_files("skills", "agents").items():
        old.write(bikes.root / ".claude" / name, text)
    switch_on(old)
    old.keep_receipt()

    bikes.json("install", "gsd")
    assert sorted(path.name for path in bikes.root.iterdir()) == [".codex", ".git", ".planning"]
    assert len(gsd.hooks("plan:post")) == 1
    assert bikes.json("install", "gsd")["changed"] == []
    bikes.json("uninstall", "gsd")
    assert tree(bikes.root) == before


def test_a_global_uninstall_spares_a_project_unless_that_is_gone(bikes, home, tmp_path):
    gsd = install_gsd(bikes, "codex", "global")
    before, other = outside_the_data_folder(home), example(tmp_path / "other")
    other.json("install", "gsd")
    bikes.json("install", "gsd", "--global")
    assert (home / ".agents" / "skills" / "phasemem-recall" / "SKILL.md").is_file()
    bikes.json("uninstall", "gsd", "--global")
    assert plans_with_memory(other, gsd.at(other).fragment())
    shutil.rmtree(other.root)
    bikes.json("uninstall", "gsd", "--global")
    assert outside_the_data_folder(home) == before
