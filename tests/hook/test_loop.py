"""What the loop relies on, apart from GSD itself: the switch, catching up on a ship, and what an install leaves."""

import io
import os
import shlex
import tomllib

import pytest
import yaml
from gsd_kit import shown_commands
from kit import Checkout, tree
from palace_kit import call

from phasemem import cli
from phasemem.checkout.project import find_project
from phasemem.hosts.bundles import PROGRAM, prompts
from phasemem.hosts.gsd import runtimes
from phasemem.hosts.gsd import tools as gsd_tools


def typed(project, *arguments):
    out, err = io.StringIO(), io.StringIO()
    assert cli.main([*arguments, "--project", str(project.root)], out, err) == 0, err.getvalue()
    return out.getvalue(), err.getvalue()


def fake_gsd(folder, version="1.14.0"):
    """Only for being found: it is never run."""
    script = folder / runtimes.GSD_TOOLS
    script.parent.mkdir(parents=True)
    script.touch()
    (folder / "gsd-core" / "VERSION").write_text(version)
    return str(script)


def test_disabled_stops_the_curator_and_a_quick_task_but_no_typed_command(project, home):
    project.configure(enabled=True, disabled=True).phase("03-tax", "Tax is rounded once.")
    quick = shown_commands(prompts("capability")["capability/fragments/planner.md"])[1]
    for line in (quick, *shown_commands(prompts("agents")["agents/phasemem-curator.md"])):
        assert typed(project, *shlex.split(line)[len(PROGRAM) :]) == (
            "",
            "phasemem: memory is off, so nothing was done\n",
        )
    assert tree(home) == {}
    assert "Tax is rounded once." in typed(project, "recall", "--topic", "tax")[0]
    assert "diary entry filed" in typed(project, "curate")[0]


def test_a_worktree_follows_the_main_checkout_until_it_has_a_switch_of_its_own(tmp_path):
    main = Checkout(tmp_path / "main")
    main.phase("01-tax", "Tax is rounded once.")
    main.commit()
    main.git("worktree", "add", tmp_path / "linked")
    linked = Checkout(tmp_path / "linked")
    assert not call(linked, "is_on")
    main.configure(enabled=True)
    assert linked.json("hook", "plan:pre")["status"] == "done"
    assert not call(linked.configure(enabled=False), "is_on")
    assert not call(linked.configure(disabled=True), "is_on")


def test_the_next_phase_prunes_and_writes_the_diary_when_nothing_ran_at_ship(project):
    project.phase("01-tax", "Tax is rounded once.")
    project.finish("01-tax", "Tax tables")
    dropped = project.phase("02-coupons", "Coupons lower the tax.")
    project.phase("03-receipts", "Receipts show the tax.")
    project.commit()
    call(project, "sync")
    project.git("rm", "-r", os.path.dirname(dropped))
    brief = project.planning / "phases" / "03-receipts" / "MEMORY-RECALL.md"
    project.json("hook", "plan:pre")
    assert call(project, "prune", dry_run=True).pruned == 1

    project.write("ROADMAP.md", "- [x] **Phase 1: Tax**\n- [ ] **Phase 3: Receipts**\n")
    for _ in range(2):
        assert project.json("hook", "plan:pre")["status"] == "done"
        assert "rounded once" in brief.read_text() and "Coupons" not in brief.read_text()
    assert call(project, "prune", dry_run=True).pruned == 0
    assert "Tax tables" in call(project, "read_diary")[0].text
    assert [run.phase for run in call(project, "status").runs if run.point == "ship:post"] == ["01-tax"]


def test_doctor_says_when_hooks_are_not_installed(project):
    [hooks] = [check for check in call(project, "doctor") if check.name == "hooks"]
    assert hooks.status == "warn"
    assert "hooks are not installed" in hooks.detail


@pytest.mark.parametrize("held", [None, b"*.log", b"# mine\r\n*.log\r\n"])
def test_an_install_stays_out_of_git_and_leaves_no_trace(tmp_path, held):
    repository = Checkout(tmp_path / "all")
    project = Checkout(repository.root / "apps" / "a [shop]*").configure(enabled=True)
    repository.commit()
    exclude = repository.root / ".git" / "info" / "exclude"
    exclude.unlink()
    if held:
        exclude.write_bytes(held)
    before = tree(repository.root)
    assert typed(project, "install", "pi")[0].splitlines()[-3] == "Next:"
    assert (project.root / ".pi" / "settings.json").is_file()
    assert repository.git("--no-optional-locks", "status", "--porcelain") == ""
    assert call(project, "install", "pi").changed == []
    call(project, "uninstall", "pi")
    assert tree(repository.root) == before


@pytest.mark.parametrize("runtime", runtimes.RUNTIMES, ids=lambda runtime: runtime.name)
def test_a_runtime_is_found_by_its_variable_and_can_read_its_agents(runtime, project, tmp_path, monkeypatch):
    monkeypatch.setenv(runtime.variables[0], str(tmp_path / "moved"))
    fake_gsd(tmp_path / "moved")
    assert runtimes.in_use([project.root]) == [runtime]
    agents = prompts("agents", program=['/l\'été "1"/😀/python'])
    commands = shown_commands(agents["agents/phasemem-curator.md"])
    files = runtime.agent_files(agents, project.root)
    assert bool(files) == bool(runtime.agent_format)
    for path, text in files.items():
        if path.suffix == ".toml":
            fields = tomllib.loads(text)
            text = fields["developer_instructions"]
        else:
            fields = yaml.safe_load(text.split("---\n")[1])
        assert (fields["name"], shown_commands(text)) == ("phasemem-curator", commands)


def test_the_users_gsd_comes_before_a_projects_unless_it_is_too_old(project, home, monkeypatch):
    monkeypatch.setattr("shutil.which", {"node": "node"}.get)
    found = find_project(str(project.root))
    at_the_root = fake_gsd(project.root)
    old = fake_gsd(home / ".cursor", "1.9.3")
    assert gsd_tools.command(found, trusts_project=True) == ["node", at_the_root]
    assert gsd_tools.command(found, trusts_project=False) == ["node", old]
    users = fake_gsd(home / ".config" / "kilo")
    assert gsd_tools.command(found, trusts_project=True) == ["node", users]
