"""The GitHub Action, as actionlint sees it."""

import shutil
import subprocess

import provide
import pytest
import yaml
from kit import REPOSITORY

pytestmark = pytest.mark.real

ACTION = REPOSITORY / "integrations" / "github-action"


def lint(folder, steps):
    (folder / ".git").mkdir(exist_ok=True)
    (folder / ".github" / "workflows").mkdir(parents=True, exist_ok=True)
    shutil.copytree(ACTION, folder / "action", dirs_exist_ok=True)
    inputs = {name: {"type": "string"} for name in yaml.safe_load((ACTION / "action.yml").read_text())["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": steps}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"memory": job}}
    (folder / ".github" / "workflows" / "memory.yml").write_text(yaml.safe_dump(workflow))
    done = subprocess.run([provide.actionlint()], cwd=folder, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout + done.stderr


def test_a_workflow_that_uses_it(tmp_path):
    assert lint(tmp_path, [{"uses": "./action", "with": {"phase": "4", "project": "shop"}}]) == (0, "")
    assert 'input "stage" is not defined' in lint(tmp_path, [{"uses": "./action", "with": {"stage": "4"}}])[1]


def test_its_own_steps(tmp_path):
    """actionlint does not look into a composite action's steps, so they are given to it as a job's."""
    assert lint(tmp_path, yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]) == (0, "")


def test_the_projects_own_workflow():
    workflow = REPOSITORY / ".github" / "workflows" / "test.yml"
    done = subprocess.run([provide.actionlint(), workflow], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
