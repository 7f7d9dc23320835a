"""The root and the workstream. tests/real/test_gsd_view.py holds the same answers against GSD."""

import asyncio
import hashlib
import json

import pytest
from kit import Checkout
from layout_kit import ROOTS, build, with_workstreams, worktree
from mcp import Client

from phasemem import mcp_server
from phasemem.checkout.project import find_project


@pytest.mark.parametrize(("parts", "start", "root"), ROOTS.values(), ids=ROOTS)
def test_root(tmp_path, monkeypatch, parts, start, root):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert find_project(str(build(tmp_path, parts, start))).root == str(tmp_path / root)


@pytest.mark.parametrize("has_plans", [True, False])
def test_worktree_is_the_project_only_with_plans_of_its_own(project, tmp_path, has_plans):
    linked = worktree(project, tmp_path / "linked", has_plans)
    roots = {find_project(str(start)).root for start in (linked, linked / "src")}
    assert roots == {str(linked if has_plans else project.root)}


def test_mining_another_projects_worktree_reads_that_worktree(project, tmp_path):
    other = Checkout(tmp_path / "other").configure()
    linked = worktree(other, tmp_path / "linked", has_plans=False)
    (linked / "src" / "notes.md").write_text("# Notes\n\nPrices are in cents.\n")
    with project.palace() as palace:
        assert [each.outcome for each in palace.mine(linked / "src")] == ["filed"]


@pytest.fixture
def point(project, tmp_path, monkeypatch):
    """Write a session's pointer, as `workstream set` does."""
    with_workstreams(project)
    for name in ("TMPDIR", "TEMP"):
        monkeypatch.setenv(name, str(tmp_path))
    folder = tmp_path / "gsd-workstream-sessions" / hashlib.sha1(bytes(project.planning)).hexdigest()[:16]
    folder.mkdir(parents=True)
    return lambda session, name: (folder / f"gsd-session-key-{session}").write_text(f"{name}\n")


@pytest.mark.parametrize(
    ("session", "shared", "expected"),
    [("till", "web", "till"), ("", "web", "web"), ("gone", "web", ""), ("../workstreams/web", "", ""), ("", "x", "")],
)
def test_session_pointer_comes_before_the_shared_one(project, point, monkeypatch, session, shared, expected):
    monkeypatch.setenv("GSD_SESSION_KEY", " my tab/1 ")
    point("my_tab_1", session)
    project.write("active-workstream", shared)
    assert find_project(str(project.root)).workstream == expected


def test_hub_follows_each_callers_session(project, point, hub):
    def brief_of(session):
        return project.json("hook", "plan:pre", env={"GSD_SESSION_KEY": session})["path"]

    point("one", "till")
    point("two", "web")
    assert "/till/" in brief_of("one")
    hub.running()
    assert "/web/" in brief_of("two")
    point("two", "till")
    assert "/till/" in brief_of("two")
    assert "web payments" in project.json("recall", "--ws", "web", env={"GSD_SESSION_KEY": "two"})["text"]
    assert hub.status.requests >= 3


def test_mcp_server_follows_a_later_choice_and_a_named_one(project, point, monkeypatch):
    monkeypatch.setenv("GSD_SESSION_KEY", "one")
    point("one", "web")

    async def converse(server):
        async with Client(server) as client:
            first = await client.call_tool("recall", {})
            point("one", "till")
            later = await client.call_tool("recall", {})
            named = await client.call_tool("recall", {"workstream": "web"})
            assert (await client.call_tool("recall", {"workstream": "../web"})).is_error
            return [each.structured_content["path"].split("/")[2] for each in (first, later, named)]

    with project.served() as palace:
        assert asyncio.run(converse(mcp_server.build(lambda: palace.again(60)))) == ["web", "till", "web"]


def test_subproject_inherits_top_settings_only_in_a_workstream(project, monkeypatch):
    project.write("config.json", json.dumps({"phasemem": {"recall_budget": 900, "wing": "top"}}))
    project.write("billing/workstreams/web/STATE.md", "")
    monkeypatch.setenv("GSD_PROJECT", "billing")
    inside = project.palace(workstream="web").settings
    outside = project.palace().settings
    assert (inside.recall_budget, outside.recall_budget) == (900, 8000)
    assert inside.wing == outside.wing != "top"
