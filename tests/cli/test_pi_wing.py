"""A wing that a model names in one of Pi's tools, and the folders that Pi keeps conversations in."""

import json
from contextlib import closing

import pytest
from kit import Checkout
from palace_kit import SECRET, call, found, sql

from phasemem import PhasememError
from phasemem.checkout.project import find_project
from phasemem.cli import pi_wing
from phasemem.hosts import transcripts


@pytest.fixture
def shop(project, tmp_path):
    """Beside it in the palace is the project depot."""
    depot = Checkout(tmp_path / "depot")
    depot.phase("01-crates", "Otters stack the crates.")
    call(depot, "sync")
    call(depot, "write_diary", "The otters were late.", agent="ada")
    project.phase("01-invoices", "Invoices round half to even.")
    call(project, "sync")
    return project


def ask(project, action, wing, text="otters", **settings):
    with closing(project.served(**settings)) as palace:
        return pi_wing.answer(palace.opening, {"action": action, "wing": wing, "text": text, "agent": "ada", "most": 5})


def texts(answer):
    return "\n".join(each.text for each in answer.get("items") or answer.get("entries") or ())


def test_a_new_wing_keeps_its_notes_apart_and_takes_no_artifact(shop):
    assert ask(shop, "save", "pottery", "Otters like the kiln.")["outcome"] == "filed"
    assert texts(ask(shop, "search", "Pottery", "otters invoices")) == "Otters like the kiln."
    assert "kiln" not in found(shop, "otters kiln")
    assert call(shop, "status").wing == "shop"
    assert ask(shop, "save", "SHOP") == {"is_own": True}


@pytest.mark.parametrize("action", ["search", "read", "save", "write"])
def test_another_projects_wing_is_closed_whatever_the_repository_asks(shop, action):
    shop.configure(cross_project_tunnels=True, wing="depot")
    with pytest.raises(PhasememError, match="another project's"):
        ask(shop, action, "Depot")


def test_consent_to_tunnels_opens_it_to_search_alone(shop):
    call(shop.configure(cross_project_tunnels=True), "init")
    hits = texts(ask(shop, "search", "depot"))
    assert "stack the crates" in hits and "late" not in hits
    for action in ("read", "save", "write"):
        with pytest.raises(PhasememError, match="another project's"):
            ask(shop, action, "depot")


def test_a_wing_that_the_user_joined_is_open(shop):
    call(shop, "init", settings={"wing": "depot"})
    shop.configure(enabled=True)
    assert ask(shop, "write", "depot", "Fed the otters.")["wing"] == "depot"
    assert texts(ask(shop, "read", "depot")) == "Fed the otters.\nThe otters were late."


@pytest.mark.parametrize(
    ("action", "wing", "text", "settings", "said"),
    [
        ("search", "pottery", "otters", {}, "no wing pottery"),
        ("save", "pottery", SECRET, {}, "refused"),
        ("save", SECRET, "otters", {}, "credential"),
        ("save", "p" * 5000, "otters", {}, "wing"),
        ("write", "pottery", " ", {}, "no text"),
        ("save", "pottery", "otters", {"read_only": True}, "read_only"),
    ],
    ids=["unknown", "secret text", "secret name", "long name", "empty", "read-only"],
)
def test_a_call_that_fails_makes_no_wing(shop, action, wing, text, settings, said):
    with pytest.raises(PhasememError, match=said):
        ask(shop, action, wing, text, **settings)
    assert sql("SELECT name FROM wings ORDER BY name") == [("depot",), ("shop",)]


@pytest.mark.parametrize("named_by", ["variable", "project", "user"])
def test_only_this_projects_conversations_come_from_a_session_folder(project, home, monkeypatch, named_by):
    folder = project.root / "talks"
    folder.mkdir()
    for name, cwd in (("ours", str(project.root)), ("theirs", str(home)), ("odd", 3)):
        (folder / f"{name}.jsonl").write_text(json.dumps({"type": "session", "cwd": cwd}) + "\n")
    (folder / "empty.jsonl").touch()
    if named_by == "variable":
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(folder))
    else:
        settings = {"project": project.root / ".pi", "user": home / ".pi" / "agent"}[named_by]
        settings.mkdir(parents=True)
        (settings / "settings.json").write_text('{"sessionDir": "talks"}')
    assert [path.name for path in transcripts.of_project(find_project(str(project.root), None))] == ["ours.jsonl"]
