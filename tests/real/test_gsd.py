"""Installing into the real GSD, and going round its loop."""

import json
import os
import re
import shutil

import provide
import pytest
from gsd_kit import POINTS, Gsd, example, in_new_shell, install_gsd, launcher, path_of, script, shown_commands
from kit import REPOSITORY, Checkout, tree

pytestmark = pytest.mark.real

SETTINGS = '{\r\n\t"mode": "yolo", "version": 1,\r\n\t"workflow": {"research": false}\r\n}'
UTC, REDIS = "Every parcel timestamp is stored in UTC.", "Parcel jobs run on a Redis queue."
TABLE = "Parcel jobs move to a Postgres table. Supersedes phase 1 D-02."


@pytest.fixture(autouse=True)
def gsd_on_path(monkeypatch):
    monkeypatch.setenv("PATH", path_of(provide.node(), provide.host("gsd")))


@pytest.fixture
def shop(tmp_path):
    """A project with some history and settings of its own, and memory off."""
    made = Checkout(tmp_path / "la boutique à côté")
    made.write("config.json", SETTINGS)
    made.phase("01-parcels", UTC, REDIS)
    return made


def gsd_checks(project, **options):
    return [(c["status"], c["detail"]) for c in project.json("doctor", **options)["checks"] if c["name"] == "gsd"]


def dispatch(gsd, point, phase):
    """Do what GSD's workflow does at a point. Returns what that printed."""
    printed = []
    hooks = gsd.hooks(point)
    assert hooks, point
    for hook in hooks:
        assert hook["onError"] == "skip"
        assert hook["kind"] != "gate"
        if hook["kind"] == "contribution" and point == "discuss:post":
            continue  # It only says how to answer a review sheet.
        if hook["kind"] == "contribution":
            assert (point, hook["into"]) == ("plan:pre", "planner")
            done = [in_new_shell(shown_commands(hook["fragment"]["inline"])[0], gsd.root)]
        elif agent := hook["ref"].get("agent"):
            prompt = (gsd.root / ".claude" / "agents" / f"{agent}.md").read_text()
            lines = [line for line in shown_commands(prompt) if not re.search(r"\b(ID|FOLDER)\b", line)]
            done = [in_new_shell(line.replace("--phase 3", f"--phase {phase}"), gsd.root) for line in lines]
        elif point == "plan:pre":
            continue  # On ordinary routes the workflow skips this step, so the contribution must do alone.
        else:
            assert re.fullmatch(r"[a-z0-9 -]+", hook["ref"]["command"])
            done = [gsd.run(*hook["ref"]["command"].split(), "--phase", phase, "--raw")]
        assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * len(done)
        printed += [each.stdout for each in done]
    return "".join(printed)


def test_three_phases_and_a_milestone(tmp_path):
    project = Checkout(tmp_path / "envíos y más")
    folders = ("01-parcels", "02-queue", "03-tracking")
    roadmap = "# Roadmap\n\n## {} Parcels\n\n"
    entry = "### Phase {}: {}\n**Goal**: Parcel jobs and their timestamps.\n\n"
    project.write("ROADMAP.md", roadmap.format("v1.0") + entry.format(1, "Parcels") + entry.format(2, "Queue"))
    project.write("STATE.md", "---\nmilestone: v1.0\n---\n\n# Project State\n")
    project.json("install", "gsd")
    gsd = Gsd(project)

    def go_round(number, *decisions):
        folder = folders[number - 1]
        (project.planning / "phases" / folder).mkdir(parents=True)
        said = dispatch(gsd, "discuss:pre", number)
        project.phase(folder, *decisions, goal="Parcel jobs and their timestamps.", date=f"2026-0{number}-01")
        assert "1 filed" in dispatch(gsd, "discuss:post", number)
        dispatch(gsd, "plan:pre", number)
        brief = (project.planning / "phases" / folder / "MEMORY-RECALL.md").read_text()
        project.plan(folder, f"Build {folder}.")
        assert "1 filed" in dispatch(gsd, "plan:post", number)
        project.finish(folder, f"The {folder} service", date=f"2026-0{number}-09")
        assert "1 filed" in dispatch(gsd, "execute:wave:post", number)
        project.write(f"phases/{folder}/0{number}-UAT.md", "# UAT\n\nEvery parcel arrived.\n")
        assert "1 filed" in dispatch(gsd, "verify:post", number)
        assert f"The {folder} service" in dispatch(gsd, "ship:post", number)
        return said, brief

    go_round(1, UTC, REDIS)
    assert REDIS in go_round(2, TABLE)[0]
    gsd.run("milestone", "complete", "v1.0", "--confirm")
    assert (project.planning / "milestones" / "v1.0-phases" / "01-parcels" / "01-CONTEXT.md").is_file()
    project.write("ROADMAP.md", roadmap.format("v2.0") + entry.format(3, "Tracking"))
    for brief in go_round(3, "A parcel's page shows each job with its timestamp."):
        standing = brief.partition("## Prior decisions")[2].partition("\n## ")[0]
        assert UTC in standing
        assert "Postgres table" in standing
        assert REDIS not in standing
    status = project.json("status")
    assert (status["skips"], status["uncaptured"]) == ([], [])
    assert len(project.json("diary", "read", "--agent", "reflection")["entries"]) == 3

    line = shown_commands(gsd.fragment())[1]
    quick = in_new_shell(line.replace("the task in a sentence", "parcel timestamp"), project.root)
    assert UTC in quick.stdout


def test_install_twice_switch_off_and_uninstall(shop, home):
    before, gsd = tree(shop.root), Gsd(shop)
    rehearsed = shop.json("install", "gsd", "--dry-run")
    assert (tree(shop.root), tree(home)) == (before, {})

    done = shop.json("install", "gsd")
    assert done["changed"] == rehearsed["changed"]
    assert (done["phases"], done["synced"]["filed"]) == (1, 1)
    settings = json.loads((shop.planning / "config.json").read_text())
    assert len(settings.pop("agent_skills")) == 6
    assert settings == json.loads(SETTINGS) | {"phasemem": {"enabled": True}}
    installed = tree(shop.root)
    assert shop.json("install", "gsd")["changed"] == []
    assert str(home / ".gsd" / "capabilities" / "phasemem") in shop.json("uninstall", "gsd", "--dry-run")["changed"]
    assert tree(shop.root) == installed

    gsd.run("config-set", "phasemem.enabled", "false")
    assert [hook for point in POINTS for hook in gsd.hooks(point)] == []

    shop.json("uninstall", "gsd")
    assert tree(shop.root) == before
    assert [path.name for path in home.iterdir()] == [".local"]
    assert shop.json("status")["drawers"] == 1
    assert shop.json("uninstall", "gsd")["changed"] == []


def test_the_users_own_changes_outlive_install_and_uninstall(shop):
    mine = shop.root / ".claude" / "skills" / "phasemem-help" / "SKILL.md"
    mine.parent.mkdir(parents=True)
    mine.write_text("My own help.")
    assert "phasemem-help" in " ".join(shop.json("install", "gsd")["notes"])
    edited = mine.parents[1] / "phasemem-recall" / "SKILL.md"
    edited.write_text("My own recall.")
    path = shop.planning / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))

    assert len(shop.json("uninstall", "gsd")["notes"]) == 2
    assert [each.read_text() for each in sorted(shop.root.glob(".claude/**/*.md"))] == [
        "My own help.",
        "My own recall.",
    ]
    assert json.loads(path.read_text()) == json.loads(SETTINGS) | {"version": 2}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".planning/config.json", '{"mode": "yolo",}'),
        (".planning/config.json", '{"phasemem": "on"}'),
        ("~/.gsd-capabilities.json", "<<<<<<< ours"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_the_install(shop, name, text):
    (shop.root / os.path.expanduser(name)).write_text(text)
    before = tree(shop.root)
    assert name.lstrip("~") in shop.json("install", "gsd", code=1)["error"]
    assert tree(shop.root) == before


def test_global_install_is_undone_from_any_folder(shop, home, tmp_path):
    before, other = tree(shop.root), example(tmp_path / "other")
    shop.json("install", "gsd")
    shop.json("install", "gsd", "--global")
    shop.json("uninstall", "gsd")
    assert (home / ".claude" / "agents" / "phasemem-curator.md").is_file()
    assert {name for name in tree(shop.root) if not name.startswith(".planning/phasemem")} == set(before)
    assert "1 unchanged" in dispatch(Gsd(shop), "discuss:post", 1)
    assert Gsd(other).hooks("plan:post")

    other.json("uninstall", "gsd", "--global")
    assert tree(shop.root) == before
    assert Gsd(other).hooks("plan:post") == []
    assert not (home / ".claude").exists()


def test_a_gsd_inside_the_project_and_its_removal(shop, monkeypatch):
    monkeypatch.setenv("PATH", path_of(provide.node()))
    assert "GSD was not found" in shop.json("install", "gsd", code=1)["error"]
    gsd = install_gsd(shop, "claude", "local")
    before, local = tree(shop.root), shop.root / ".claude" / "gsd-core"
    shop.json("install", "gsd")
    assert "1 unchanged" in dispatch(gsd, "discuss:post", 1)
    assert [status for status, _ in gsd_checks(shop)] == ["ok"]

    shutil.rmtree(local)
    shop.json("uninstall", "gsd")
    assert tree(shop.root) == {name: held for name, held in before.items() if not name.startswith(".claude/gsd-core")}


@pytest.mark.parametrize("order", [("gsd", "claude", "pi"), ("claude", "pi", "gsd")])
def test_three_hosts_leave_in_the_order_that_they_came(shop, monkeypatch, order):
    monkeypatch.setenv("PATH", path_of(provide.node(), *map(provide.host, order)))
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    before = tree(shop.root)
    for host in order:
        shop.json("install", host)
    for host in order:
        assert json.loads((shop.planning / "config.json").read_text())["phasemem"] == {"enabled": True}
        shop.json("uninstall", host)
    assert tree(shop.root) == before


def test_doctor_sees_an_edited_bundle_and_gsds_own_memory(shop, home):
    shop.json("install", "gsd")
    with (home / ".gsd" / "capabilities" / "phasemem" / "router.cjs").open("a") as router:
        router.write("// edited\n")
    [(status, detail)] = gsd_checks(shop)
    assert status == "warn"
    assert re.search("edited.*run phasemem install gsd", detail)

    Gsd(shop).run("config-set", "mempalace.enabled", "true")
    assert "mempalace capability is on too" in shop.json("install", "gsd")["notes"][0]
    (well, _), (status, detail) = gsd_checks(shop)
    assert (well, status) == ("ok", "warn")
    assert "set mempalace.enabled to false" in detail
    assert not (home / ".claude").exists()


def test_doctor_sees_the_wrong_key_and_an_old_bundle(shop, tmp_path):
    shop.json("install", "gsd")
    shop.write("config.json", '{"mempalace": {"enabled": true}}')
    [hooks] = [check for check in shop.json("doctor")["checks"] if check["name"] == "hooks"]
    assert "phasemem.enabled is not true" in hooks["detail"]
    bundle = shutil.copytree(REPOSITORY / "capability", tmp_path / "old")
    (bundle / "fragments" / "planner.md").write_text("An earlier wording.")
    Gsd(shop).run("capability", "install", bundle, "--scope", "global", "--yes")
    assert "another version" in gsd_checks(shop)[0][1]


def test_doctor_runs_no_gsd_that_came_with_a_clone(shop):
    (shop.root / ".gsd" / "capabilities" / "phasemem").mkdir(parents=True)
    tool = shop.root / ".claude" / "gsd-core" / "bin" / "gsd-tools.cjs"
    tool.parent.mkdir(parents=True)
    tool.write_text("require('fs').writeFileSync('ran', '')")
    [(status, detail)] = gsd_checks(shop)
    assert status == "warn"
    assert re.search("new clone.*run phasemem install gsd", detail)
    # Where the user has a GSD, installing does not need the clone's either.
    shop.json("install", "gsd")
    shop.json("doctor")
    shop.json("uninstall", "gsd")
    assert not (shop.root / "ran").exists()


def test_the_router_never_fails_a_phase(shop, home, tmp_path):
    """The program that installed the bundle stands in for a Python that is later broken, then deleted."""
    python = launcher(tmp_path / "a venv") / "phasemem"
    bundle = shutil.copytree(REPOSITORY / "capability", tmp_path / "bundle")
    (bundle / "program.json").write_text(json.dumps([str(python)]))
    gsd = Gsd(shop.configure(enabled=True))
    gsd.run("capability", "install", bundle, "--scope", "project", "--yes")

    def step():
        done = gsd.run("phasemem", "discuss-post", "--phase", "1", "--raw")
        return done.stdout, done.stderr

    assert step() == ("phasemem: 01-parcels: 1 filed\n", "")
    assert gsd.run("phasemem", "recall", "--phase", "9").stderr.count("\n") == 1
    script(python, "echo 'No module named phasemem' >&2; exit 1")
    assert step() == ("", "phasemem: discuss-post skipped: No module named phasemem\n")
    fallback = launcher(home / ".local" / "bin")
    assert step() == ("phasemem: 01-parcels: 1 unchanged\n", "")
    python.unlink()
    shutil.rmtree(fallback)
    assert "was not found; install it" in step()[1]
