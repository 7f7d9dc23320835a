"""The lines that `install gsd` gives to each of GSD's roles. GSD's own tool is stood in for."""

import json
import shlex
import shutil

import pytest
from gsd_kit import in_new_shell, script, shown_commands
from kit import REPOSITORY, Checkout, tree
from palace_kit import call, ledger_file
from trouble_kit import FAULT, FIX, troubled

from phasemem.checkout.project import find_project
from phasemem.hosts import bundles
from phasemem.hosts.gsd import capability, gsd_health, roles, tools

SETTINGS = '{\r\n\t"agent_skills": {"gsd-executor": "skills/mine", "gsd-planner": ["skills/plan"], "gsd-verifier": []}}'
EXECUTOR = ".planning/phasemem/roles/phasemem-executor"


@pytest.fixture(autouse=True)
def no_gsd(monkeypatch):
    monkeypatch.setattr(tools, "command", lambda project, trusts_project: [shutil.which("true")])


@pytest.fixture
def shop(tmp_path):
    made = Checkout(tmp_path / "shop")
    made.write("config.json", SETTINGS)
    return made


def listed(project):
    return json.loads((project.planning / "config.json").read_text()).get("agent_skills")


def faults(project):
    return " ".join(gsd_health._role_faults(find_project(str(project.root))))


def commands(role):
    return shown_commands((REPOSITORY / "roles" / f"phasemem-{role}" / "SKILL.md").read_text())


def install_script(home, program):
    script_text = bundles.prompts("capability", program=program)["capability/ask.sh"]
    bundles.write(capability.folder(home), {"ask.sh": script_text})


def test_the_users_own_skills_stay_and_come_back_byte_for_byte(shop):
    before = tree(shop.root)
    rehearsed = call(shop, "install", "gsd", dry_run=True)
    assert tree(shop.root) == before
    assert call(shop, "install", "gsd").changed == rehearsed.changed
    assert listed(shop)["gsd-executor"] == ["skills/mine", EXECUTOR]
    assert listed(shop)["gsd-planner"] == ["skills/plan"]
    assert faults(shop) == ""
    installed = tree(shop.root)
    call(shop, "install", "gsd")
    assert f"{EXECUTOR}/SKILL.md" in call(shop, "uninstall", "gsd", dry_run=True).changed
    assert tree(shop.root) == installed
    call(shop, "uninstall", "gsd")
    assert tree(shop.root) == before


def test_a_skill_that_the_user_added_since_outlasts_the_uninstall(shop):
    call(shop, "install", "gsd")
    skills = listed(shop)
    skills["gsd-debugger"].append("skills/later")
    shop.write("config.json", json.dumps({"agent_skills": skills}))
    call(shop, "uninstall", "gsd")
    assert listed(shop) == json.loads(SETTINGS)["agent_skills"] | {"gsd-debugger": ["skills/later"]}


def test_an_install_from_before_the_roles_is_noticed_and_upgraded(shop, monkeypatch):
    before = tree(shop.root)
    with monkeypatch.context() as earlier:
        earlier.setattr(roles, "give", lambda changes: None)
        call(shop, "install", "gsd")
    assert "gsd-executor" in faults(shop) and "run phasemem install gsd" in faults(shop)
    call(shop, "install", "gsd")
    assert faults(shop) == ""
    call(shop, "uninstall", "gsd")
    assert tree(shop.root) == before


def test_a_teammates_uninstall_leaves_what_came_with_the_clone(shop, tmp_path):
    shop.commit()
    assert "Commit .planning/phasemem/roles too" in " ".join(call(shop, "install", "gsd").next_steps)
    assert "commit it" in faults(shop)
    shop.commit()
    shop.git("clone", ".", tmp_path / "clone")
    clone = Checkout(tmp_path / "clone")
    assert faults(clone) == ""
    call(clone, "install", "gsd")
    call(clone, "uninstall", "gsd")
    assert clone.git("status", "--porcelain") == ""


def test_after_a_global_install_init_gives_the_roles_and_the_last_uninstall_takes_them(shop, tmp_path):
    other = Checkout(tmp_path / "other")
    call(other, "init")
    assert listed(other) is None
    before = tree(other.root)
    call(shop, "install", "gsd", everywhere=True)
    call(shop, "install", "gsd")
    call(other, "init")
    assert listed(other)["gsd-executor"] == [EXECUTOR]
    call(other, "uninstall", "gsd", everywhere=True)
    assert tree(other.root) == before
    assert faults(shop) == ""


def test_malformed_agent_skills_are_left_alone(shop):
    shop.write("config.json", '{"agent_skills": ["skills/mine"]}')
    assert "malformed" in " ".join(call(shop, "install", "gsd").notes)
    assert listed(shop) == ["skills/mine"]


def test_without_phasemem_every_command_is_silent_and_with_a_broken_one_it_says_one_line(shop, home, tmp_path):
    lines = [line for skill in roles.SKILLS.values() for line in commands(skill.removeprefix("phasemem-"))]
    done = in_new_shell("set -e\n" + "\n".join(lines), shop.root)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    install_script(home, [str(script(tmp_path / "a venv" / "python", "echo 'No module named phasemem' >&2; exit 1"))])
    done = in_new_shell("set -e\n" + "\n".join(lines), shop.root)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "Memory gave no answer: No module named phasemem\n" * len(lines)


@pytest.mark.real
def test_each_roles_commands_answer_and_are_silent_where_memory_is_off(shop, home):
    install_script(home, bundles.PROGRAM)
    troubled(shop).phase("02-refunds", "Refunds undo the tax.")
    plan = shop.plan(
        "02-refunds", "Round each line and the total of a refund to a cent in tax.py.", files=["src/tax.py"]
    )
    shop.commit()
    (shop.root / "src" / "tax.py").write_text("RATE = 21\n")
    shop.commit()
    error = shlex.quote("OperationalError: could not translate host name, LEDGER_DSN is not set")

    def printed(role, at=0, old="", new=""):
        done = in_new_shell(commands(role)[at].replace(old, new), shop.root / "src")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert printed("researcher") == ""
    shop.configure(enabled=True)
    assert "Redis queue" in printed("researcher")
    checked = printed("plan-checker", 0, " check ", f" check {plan} ")
    assert checked.startswith("Plan check") and FAULT in checked
    assert FAULT in printed("executor", 0, "PLAN", plan)
    assert FIX in printed("executor", 1, "'the error'", error)
    assert FAULT in printed("verifier")
    assert commands("code-reviewer") == commands("verifier")
    assert not list(shop.planning.rglob("MEMORY-RECALL.md"))
    ledger_file().write_bytes(b"no database " * 1000)
    assert printed("verifier").startswith("phasemem: memory is unavailable")
