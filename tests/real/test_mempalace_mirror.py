"""What phasemem puts into a real MemPalace, as MemPalace's own tools show it."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import provide
import pytest
from kit import PROGRAM, Checkout
from mempalace_kit import Official, until
from palace_kit import call, sql

pytestmark = pytest.mark.real

OLD = "Carts are kept in browser cookies"
NEW = "Carts are kept in the database. Supersedes Phase 1 D-01."
PHASES = {"01-cart": (OLD, "Prices are whole cents"), "02-tax": ("Tax is one flat rate",), "03-accounts": (NEW,)}


@pytest.fixture
def official(home, monkeypatch, request):
    found = Official(home, monkeypatch, *getattr(request, "param", ()))
    yield found
    assert found.running() == []


def loop(project, after=lambda point, folder: None):
    """Write three phases. Returns the room and the text of each artifact."""
    filed = []
    for month, (folder, decisions) in enumerate(PHASES.items(), 1):
        after("discuss:pre", None)
        filed += [("decisions", project.phase(folder, *decisions, date=f"2026-0{month}-01"))]
        after("discuss:post", folder)
        after("plan:pre", folder)
        filed += [("planning", project.plan(folder, f"Build {folder}.", files=[f"src/{folder}.py"]))]
        after("plan:post", folder)
        problems = [("Rounding", f"Totals of {folder} drifted", "Round once, at the end")]
        filed += [
            ("milestones", project.finish(folder, f"Code for {folder}", problems=problems, date=f"2026-0{month}-02"))
        ]
        for point in ("execute:wave:post", "verify:post", "ship:post"):
            after(point, folder)
    return sorted((room, (project.root / path).read_text()) for room, path in filed)


def assert_mirrored(project, tools, artifacts):
    entries = sorted(each.text.strip() for each in call(project, "read_diary"))
    drawers, facts = tools.drawers(), tools.facts()
    assert [each for each in drawers if each[0] != "diary"] == artifacts
    assert sorted(text.strip() for room, text in drawers if room == "diary") == entries and len(entries) == 3
    assert len({fact[:3] for fact in facts}) == len(facts) == len(call(project, "facts", history=True))
    assert [(fact[0], OLD in fact[2], fact[3]) for fact in facts if fact[3]] == [
        ("shop/01-cart", True, "2026-03-01T00:00:00Z")
    ]
    for day, stands in (("2026-02-28", True), ("2026-03-01", False)):
        assert (OLD in json.dumps(tools("kg_query", entity="shop/01-cart", as_of=day))) is stands


@pytest.mark.parametrize("official", [(each,) for each in provide.MEMPALACE_VERSIONS], indirect=True, ids=str)
def test_three_phases_of_hooks_file_everything_once_whatever_the_transport(project, official):
    def hook(point, folder):
        # Each phase has its own transport. Only the last has anything to recall that the others would not.
        transport = dict(zip(PHASES, ("mcp", "auto", "cli"), strict=True)).get(folder)
        if folder and (point != "plan:pre" or transport == "cli"):
            reply = project.json("hook", point, "--phase", folder, env={"PHASEMEM_MEMPALACE_TRANSPORT": transport})
            assert (reply["status"], reply["reason"], official.running()) == ("done", None, []), point

    artifacts = loop(project, hook)
    brief = (project.planning / "phases/03-accounts/MEMORY-RECALL.md").read_text()
    assert "MemPalace cli" in brief and "From MemPalace" not in brief
    starts = official.starts()
    assert (project.json("sync")["mirrored"], official.starts()) == (0, starts)
    with official.stdio() as tools:
        assert_mirrored(project, tools, artifacts)


def test_killing_either_side_midway_and_running_again_gives_the_same(project, official):
    artifacts = loop(project)
    for folder in PHASES:
        call(project, "curate", folder, settings={"mempalace_python": str(project.root / "nowhere")})

    def sent(kind):
        return sql(f"SELECT count(*) FROM sent WHERE key LIKE '{kind}:%' AND state != ''")[0][0]

    for kind, count, victims in (("fact", 3, "both"), ("drawer", 2, "mempalace")):
        with subprocess.Popen([*PROGRAM, "sync", "--json"], cwd=project.root, stdout=subprocess.PIPE) as run:
            until(lambda kind=kind, count=count: sent(kind) >= count, f"a {kind} was delivered")
            os.kill(list(official.starts())[-1], signal.SIGKILL)
            if victims == "both":
                run.kill()
            else:
                reply = json.load(run.stdout)
                assert reply["unmirrored"] and "MemPalace is unavailable" in reply["notes"][-1]
    assert project.json("sync")["unmirrored"] == 0
    # The worst moment for a kill, for every delivery at once: made, but not yet noted.
    sql("UPDATE sent SET state = ''")
    assert project.json("sync")["mirrored"] > len(artifacts)
    with official.stdio() as tools:
        assert_mirrored(project, tools, artifacts)


def test_edits_copies_and_removals_through_its_hub(project, official):
    with official.hub() as tools:
        near = "The payment gateway call times out after 30 seconds"
        here, abroad = "Invoices are numbered without gaps. " * 40, "Receipts are sent by mail"
        tools.add(near), tools.add(here, "theirs"), tools.add(abroad, wing="bank", source_file="01-01-PLAN.md")
        foreign = tools.drawers()
        notes = {
            text: call(project, "save", text, room="notes").id for text in (near.replace("30", "300"), here, abroad)
        }
        assert tools.drawers() == sorted([*foreign, ("notes", near.replace("30", "300")), ("notes", abroad)])
        for name in [*notes.values(), call(project, "save", near, room="notes").id]:
            call(project, "forget", name)
        assert (tools.drawers(), tools.drawers("bank")) == (foreign, [("notes", abroad)])

        def ours():
            return [text for room, text in tools.drawers() if (room, text) not in foreign]

        def standing():
            return [
                target.partition(" [")[0] for _, said, target, end in tools.facts() if said == "decided" and not end
            ]

        plan = project.root / project.plan("01-cart", "Build the basket.")
        for days in (30, 90, 30):
            context = project.root / project.phase("01-cart", f"Carts expire after {days} days")
            call(project, "capture", phase=1)
            assert (ours(), standing()) == (
                [context.read_text(), plan.read_text()],
                [f"D-01: Carts expire after {days} days"],
            )
        # Other bytes, but to MemPalace the same drawer.
        text = context.read_text()
        context.write_text(text, encoding="utf-16")
        call(project, "capture", phase=1)
        assert ours() == [text, plan.read_text()]

        plan.unlink()
        assert call(project, "prune").entries and ours() == [text]
        call(project, "prune", undo=True)
        assert len(ours()) == 2
        call(project, "forget", context)
        assert (len(ours()), standing(), tools.drawers("bank")) == (1, [], [("notes", abroad)])

        for words in ("Began the cart.", "Finished the cart. " * 60):
            entry = call(project, "write_diary", words, agent="team/planner", phase=1)
            assert [text.strip()[-15:] for room, text in tools.drawers() if room == "diary"] == [words.strip()[-15:]]
        call(project, "forget", entry.id)
        assert len(ours()) == 1
    assert official.starts() == {}

    assert official.registry()
    assert call(project, "save", "Coupons never stack").reason is None
    assert len(official.starts()) == 1
    # A palace that was thrown away is filled again.
    shutil.rmtree(official.palace)
    assert call(project, "sync").unmirrored == 0
    with official.stdio() as tools:
        assert sorted(room for room, _ in tools.drawers())[-1] == "planning" and len(tools.drawers()) == 2


def test_what_is_over_its_limits_and_tunnels(tmp_path, official):
    settings = {"cross_project_tunnels": True}
    shop, bank = Checkout(tmp_path / "shop"), Checkout(tmp_path / "bank")
    opening = "Parcels are weighed twice, " + "then labelled, " * 12
    shop.phase("01-hooks", "Webhook signatures are verified against the raw request body", opening + "a", opening + "b")
    bank.phase("01-hooks", "Verify webhook signatures on the raw request body, before parsing")
    # Mostly spaces, which cost its model nothing.
    plan = shop.root / shop.plan("01-hooks", "List the shelves.", body="".join(f"{n:<800}" for n in range(130)))
    with official.hub() as tools:
        call(bank, "sync", settings=settings)
        for _ in range(2):
            plan.write_text(plan.read_text() + "One more shelf.\n")
            assert call(shop, "sync", settings=settings).unmirrored == 0
            parts = sorted((text for room, text in tools.drawers() if room == "planning"), key=len, reverse=True)
            assert len(parts) == 2 and "".join(parts) == plan.read_text()
        assert sum("Parcels are weighed" in fact[2] for fact in tools.facts()) == 2
        assert call(shop, "search", "webhook " * 100).notes == ()

        for _ in range(2):
            assert call(shop, "curate", 1, settings=settings).notes == ()
        [tunnel] = tools("list_tunnels", wing="shop")
        assert {tunnel[end]["wing"] for end in ("source", "target")} == {"shop", "bank"}
        assert "signatures" in tunnel["label"]
        shop.phase("01-hooks", "Carts expire")
        call(shop, "sync", settings=settings)
        assert tools("list_tunnels", wing="shop") == []

        odd = Checkout(tmp_path / "odd")
        odd.phase("01-start", "Ünits are metric: 米 & 克")
        call(odd, "sync", settings={"wing": "_r..d_"})
        assert [room for room, _ in tools.drawers("r-d")] == ["decisions"]


def test_another_writer_is_waited_for_within_the_deadline(project, official):
    project.phase("01-cart", OLD)
    with ThreadPoolExecutor() as pool:
        with official.stdio() as tools:
            tools.add("The lock is mine")
            reply = project.json("hook", "discuss:post", env={"PHASEMEM_DEADLINE_S": "30"})
            assert reply["status"] == "done" and "write lock" in reply["reason"] and "wait for it" in reply["reason"]
            sql("DELETE FROM sent WHERE key LIKE 'drawer:%'")
            waiting = pool.submit(project.json, "sync")
            until(lambda: sql("SELECT 1 FROM sent WHERE key LIKE 'drawer:%'"), "it tried again")
        assert waiting.result()["unmirrored"] == 0
    with official.stdio() as tools:
        assert [room for room, _ in tools.drawers()] == ["decisions", "notes"]


def test_an_empty_palace_of_another_back_end_is_not_taken_for_broken(project, official, monkeypatch):
    monkeypatch.setenv("MEMPALACE_BACKEND", "sqlite_exact")
    official.palace.mkdir(parents=True)
    assert call(project, "search", "carts").notes == ()
    assert call(project, "write_diary", "Began the cart.").reason is None
    with official.stdio() as tools:
        assert tools.drawers() == [("diary", "Began the cart.")]
