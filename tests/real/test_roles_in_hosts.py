"""Memory reaches whoever acts, in the real GSD, Claude Code and Pi."""

import json
import re
import shlex

import provide
import pytest
from gsd_kit import install_gsd, path_of, shown_commands
from host_kit import Claude, Model, Pi, blocks, strings, tool_results
from kit import Checkout
from trouble_kit import ERROR, FAULT, FIX, troubled

from phasemem.hosts.gsd import roles

pytestmark = pytest.mark.real

FAILING = f"echo {shlex.quote(ERROR.splitlines()[1])} >&2; exit 1"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", path_of(provide.node()))
    made = troubled(Checkout(tmp_path / "shop"))
    made.phase("02-queue", "Tax jobs move to a Postgres table. Supersedes phase 1 D-01.")
    made.phase("03-refunds", "Refunds undo the tax.")
    objective = "Run refunds on the Redis queue, per phase 1 D-01. Round each line and the total to a cent in tax.py."
    made.plan("03-refunds", objective, files=["src/tax.py"])
    made.commit()
    return made


def dispatch(claude, gsd, agent, sign, script, **options):
    """Start one of GSD's agents as its workflow does. It reads its skill, then follows `script`. Gives its requests."""
    block = gsd.run("query", "agent-skills", agent).stdout
    [skill] = re.findall(r"- @(.*)", block)
    model = claude.model
    model.requests.clear()
    model.script = [("Agent", {"subagent_type": agent, "description": "Work", "prompt": block, **options})]
    model.subagent_script = [("Read", {"file_path": skill}), *script]
    model.subagent_sign = sign
    claude.run("-p", "Go on.", "--allowedTools=Agent,Bash,Read")
    return [each for each in model.requests if model.is_subagent(each)]


def first_command(read):
    """From a skill as the Read tool shows it, with a number before each line."""
    return shown_commands(re.sub(r"(?m)^ *\d+\t", "", read))[0]


def test_an_executor_in_a_worktree_and_a_plan_checker(shop, home, hub, tmp_path):
    gsd = install_gsd(shop, "claude", "global")
    plan = ".planning/phases/03-refunds/03-01-PLAN.md"
    with Model() as model:
        claude = Claude(shop, home, model)
        for host in ("gsd", "claude"):
            claude.phasemem("install", host)
        shop.commit()
        claude.phasemem("hub", "start")

        script = [lambda skill: ("Bash", {"command": first_command(skill)})]
        asked = dispatch(claude, gsd, "gsd-plan-checker", "submitted for pre-execution review", script)
        assert re.search(r"(?s)Plan check: \d+ to consider.*Postgres table", tool_results(asked[-1])[1])

        script = [
            lambda skill: ("Bash", {"command": first_command(skill).replace("PLAN", plan)}),
            ("Bash", {"command": "pwd"}),
            lambda folder: ("Read", {"file_path": f"{folder.strip()}/src/tax.py"}),
            ("Bash", {"command": FAILING}),
        ]
        asked = dispatch(claude, gsd, "gsd-executor", "You are a GSD plan executor", script, isolation="worktree")
    results = tool_results(asked[-1])
    assert FAULT in results[1]
    assert "worktrees" in results[2]
    after_read, after_error = blocks("\n".join(strings(asked[-1]["messages"])), "recall")
    assert FAULT in after_read and FIX in after_error

    shop.git("clone", ".", tmp_path / "clone")
    shop.json("uninstall", "gsd")
    teammate = gsd.at(Checkout(tmp_path / "clone"))
    for agent in roles.SKILLS:
        answer = json.loads(teammate.run("query", "agent-skills", agent, "--json").stdout)
        assert (answer["reason"], answer["warnings"]) == ("resolved", [])


def test_pi_is_told_of_a_file_and_of_an_error(shop, home, hub):
    with Model() as model:
        pi = Pi(shop, home, model)
        pi.phasemem("install", "pi")
        pi.phasemem("hub", "start")
        reads = [("read", {"path": path}) for path in ("src/quiet.py", "src/tax.py", "src/tax.py")]
        pi.say("Refund the tax.", calls=[*reads, ("bash", {"command": FAILING})])
    after_read, after_error = blocks(model.told, "recall")
    assert FAULT in after_read and FIX in after_error
    assert "RATE = 20" in model.results[1] and "LEDGER_DSN is not set" in model.results[3]
