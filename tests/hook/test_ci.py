"""A build machine: a fresh clone, an empty home folder, and nobody to ask."""

import subprocess

import pytest
import yaml
from gsd_kit import example, launcher, path_of, processes_of, shell
from kit import REPOSITORY, Checkout
from trouble_kit import FAULT, troubled

ACTION = REPOSITORY / "integrations" / "github-action"
CENTS = "Money is stored as whole cents"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    # The repository asks for a hub, which must not count for anything here.
    origin = example(tmp_path / "origin").configure(enabled=True, hub=True)
    origin.plan("04-monthly-invoices", "Run the invoice job on the Redis queue, per phase 2 D-02.")
    origin.commit()
    folder = tmp_path / "un clone à part"
    subprocess.run(["git", "clone", "--quiet", "--depth", "1", origin.root.as_uri(), folder], check=True)
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("PHASEMEM_HUB")
    monkeypatch.delenv("PHASEMEM_MODEL", raising=False)
    return Checkout(folder)


def test_a_fresh_clone_recalls_and_leaves_no_process(model_cache, clone, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", model_cache)
    brief = clone.json("recall", stdin=subprocess.DEVNULL)
    assert brief["status"] == "ok"
    assert CENTS in brief["text"]
    assert clone.json("hook", "plan:pre")["status"] == "done"
    assert processes_of(home) == []
    assert not clone.json("hub", "status")["running"]


def test_with_no_network_it_recalls_by_keyword_and_says_so(clone, home):
    assert clone.json("hook", "plan:pre")["recall"] == "degraded"
    brief = clone.json("recall")
    assert brief["status"] == "degraded"
    assert CENTS in brief["text"]
    assert "keywords" in brief["text"].partition("## ")[0]
    assert processes_of(home) == []


def run_action(clone, temp, **inputs):
    """Run the Action's last step as a runner would. Returns the job summary."""
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    values = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in action["inputs"].items()}

    def filled(text):
        for name, value in (values | {"runner.temp": temp}).items():
            text = text.replace(f"${{{{ {name} }}}}", str(value))
        return text

    steps, summary = action["runs"]["steps"], temp / "summary.md"
    variables = {name: filled(value) for name, value in steps[-1]["env"].items()}
    [cached] = [filled(step["with"]["path"]) for step in steps if step.get("uses", "").startswith("actions/cache")]
    assert all(variables[name].startswith(cached) for name in ("PHASEMEM_HOME", "HF_HUB_CACHE"))
    variables |= {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(ACTION), "GITHUB_STEP_SUMMARY": str(summary)}
    done = shell(f"set -eo pipefail; {steps[-1]['run']}", clone.root.parent, PATH=path_of(), **variables)
    assert done.returncode == 0, done.stderr
    return summary.read_text()


@pytest.mark.real
def test_the_action_puts_the_brief_and_the_plan_check_in_the_summary(clone, home, tmp_path):
    launcher(tmp_path / "phasemem-venv" / "bin")
    brief, _, check = run_action(clone, tmp_path, project=clone.root.name).partition("## Plan check")
    assert CENTS in brief
    assert "Postgres" in check
    assert clone.git("status", "--porcelain") == ""
    assert (tmp_path / "phasemem-cache" / "home" / "palace").is_dir()
    assert processes_of(home) == []


@pytest.fixture
def pull_request(tmp_path):
    """One commit of a branch whose base has moved on, as actions/checkout fetches it."""
    origin = troubled(Checkout(tmp_path / "upstream"))
    origin.commit()
    origin.git("switch", "-c", "change")
    (origin.root / "src" / "tax.py").write_text("RATE = 21\n")
    origin.commit()
    origin.commit("more")
    origin.git("switch", "main")
    origin.commit("later")
    origin.git("clone", "--depth=1", "--branch=change", origin.root.as_uri(), tmp_path / "change")
    return Checkout(tmp_path / "change")


def test_the_action_finds_where_a_shallow_checkout_left_its_base(pull_request):
    def base(ref):
        return shell(f'bash "{ACTION}/base.sh" "$REF"', pull_request.root, REF=ref).stdout

    found = base("main")
    assert found == pull_request.git("rev-parse", "HEAD~2") == base("origin/main") == base("HEAD~2")
    assert [base(ref) for ref in ("gone", "--all", "main:written", "$(touch written)")] == [""] * 4
    assert "written" not in pull_request.git("branch") + pull_request.git("status", "--porcelain")


@pytest.mark.real
def test_the_action_puts_the_record_on_a_change_in_the_summary(pull_request, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", "true")
    launcher(tmp_path / "phasemem-venv" / "bin")
    summary = run_action(pull_request, tmp_path, project="change", diff="main")
    assert FAULT in summary.partition("## Changed files")[2]


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_action_never_fails_a_job(clone, tmp_path, is_installed):
    if is_installed:
        launcher(tmp_path / "phasemem-venv" / "bin")
    summary = run_action(clone, tmp_path, project=clone.root.name, phase="no such phase", diff="[no](such) branch")
    assert "could not recall" in summary
    assert "were not checked" in summary
    assert "was not looked at" in summary and "[no]" not in summary
