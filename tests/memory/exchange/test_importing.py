"""`import` of instruction files, and `mine`."""

import json
import re

import pytest
from kit import tree
from palace_kit import PASSWORD, SECRET, call, files_holding, found, sizes, triples

from phasemem.errors import NotFound, Refused, UsageError

AGENTS = """# Shop

@docs/more.md

## Architecture

- We chose queues instead of direct calls.

## Commands

- Run `make bake` before a commit.

## Conventions

### Money

- Always keep amounts in pence.

## Style

I prefer short answers.
"""
ADR = "# 1. Kilns\n\n## Status\n\n{}\n\n## Context\n\nTiles crack.\n\n## Decision\n\nWe fire tiles in {} kilns.\n"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def outcomes(drawers):
    return {each.source: each.outcome for each in drawers}


def imported(project, *files, **flags):
    return outcomes(call(project, "import_instructions", *files, apply=True, **flags).drawers)


def transcript(*said):
    records = [{"type": role, "message": {"role": role, "content": content}} for role, content in said]
    return "".join(f"{json.dumps(each)}\n" for each in [{"type": "mode"}, [], *records]) + '{"half'


def test_a_preview_classifies_and_writes_nothing(project, home):
    put(project.root, {"AGENTS.md": AGENTS})
    before = tree(project.root)
    preview = project.json("import")
    assert [(each["kind"], each["heading"], each["line"]) for each in preview["items"]] == [
        ("decision", "Architecture", 7),
        ("config", "Commands", 11),
        ("pattern", "Conventions > Money", 17),
        ("preference", "Style", 21),
    ]
    assert not preview["applied"] and tree(home) == {} and tree(project.root) == before


def test_applying_keeps_file_heading_and_scope_and_is_idempotent(project, home):
    put(project.root, {"AGENTS.md": AGENTS})
    put(home, {".claude/CLAUDE.md": "## Tone\n\nPlease avoid walrus jokes.\n"})
    assert set(imported(project, user=True).values()) == {"filed"}
    before = sizes()
    assert set(imported(project, user=True).values()) == {"unchanged"} and sizes() == before
    ours, theirs = (call(project, "search", word).items[0] for word in ("pence", "walrus"))
    assert (ours.kind, ours.source, ours.heading, ours.scope) == (
        "pattern",
        "AGENTS.md",
        "Conventions > Money",
        "project",
    )
    assert (theirs.kind, theirs.heading, theirs.scope) == ("preference", "Tone", "user")
    put(project.root, {"AGENTS.md": AGENTS.replace("pence", "farthings")})
    assert imported(project) == {"AGENTS.md": "updated"} and found(project, "pence") == ""


def test_system_and_user_files_need_their_flags(project, home):
    names = ("AGENTS.md", "CLAUDE.md", ".pi/APPEND_SYSTEM.md", ".pi/SYSTEM.md")
    put(project.root, {name: f"Always read {name}.\n" for name in names})
    put(home / ".pi/agent", {name: f"Always read my {name}.\n" for name in ("AGENTS.md", "SYSTEM.md")})
    agents, system = (str(home / ".pi/agent" / name) for name in ("AGENTS.md", "SYSTEM.md"))
    assert list(imported(project)) == [*names[:3]]
    assert list(imported(project, system=True)) == [*names]
    assert list(imported(project, user=True)) == [*names[:3], agents]
    assert list(imported(project, user=True, system=True)) == [*names, agents, system]


def test_a_link_to_another_instruction_file_counts_once_and_one_that_leads_out_is_refused(project, tmp_path):
    put(project.root, {"AGENTS.md": AGENTS})
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert imported(project) == {"AGENTS.md": "filed"}
    (project.root / "CLAUDE.md").unlink()
    (project.root / "CLAUDE.md").symlink_to(put(tmp_path, {"private.md": "Otters nap.\n"}) / "private.md")
    assert imported(project)["CLAUDE.md"] == "refused" and found(project, "otters") == ""


def test_import_passes_the_guard(project, home):
    put(project.root, {"AGENTS.md": AGENTS, "CLAUDE.md": f"Connect to {SECRET}\n"})
    for flags, code in (((), 0), (("--apply",), 1)):
        done = project.run("import", *flags)
        assert done.returncode == code and b"refused CLAUDE.md" in done.stderr
        assert PASSWORD.encode() not in done.stdout + done.stderr
    assert "pence" in found(project, "pence") and not files_holding(PASSWORD, home)


def test_a_users_file_that_comes_to_opt_out_is_withdrawn(project, home):
    put(home, {".claude/CLAUDE.md": "Please avoid walrus jokes.\n"})
    imported(project, user=True)
    put(home, {".claude/CLAUDE.md": "[no-memory]\nPlease avoid walrus jokes.\n"})
    assert set(imported(project, user=True).values()) == {"refused"} and found(project, "walrus") == ""


def test_only_naming_a_forgotten_file_brings_it_back(project):
    put(project.root, {"AGENTS.md": AGENTS})
    imported(project)
    call(project, "forget", "AGENTS.md")
    assert imported(project) == {} and call(project, "mine", ".") == [] and found(project, "pence") == ""
    assert imported(project, "AGENTS.md") == {"AGENTS.md": "filed"}


def test_mine_honours_gitignore_and_is_idempotent(project, tmp_path):
    kept = ("docs/a.md", "docs/deep/b.txt", "docs/deep/keep.draft.md")
    left = ("docs/x.draft.md", "docs/built/c.md", "docs/deep/local.md", "docs/.hidden/d.md", "docs/e.py", "top.md")
    put(project.root, {name: f"Notes on {name}.\n" for name in (*kept, *left, "docs/node_modules/f.md")})
    put(project.root, {".gitignore": "*.draft.md\nbuilt/\n", "docs/deep/.gitignore": "/local.md\n!keep.draft.md\n"})
    (project.root / "docs/out.md").symlink_to(put(tmp_path, {"private.md": "Otters nap.\n"}) / "private.md")
    assert outcomes(call(project, "mine", "docs")) == dict.fromkeys(kept, "filed")
    before = sizes()
    assert project.json("mine", "deep", cwd=project.root / "docs")["unchanged"] == 2 and sizes() == before
    put(project.root, {"docs/a.md": "The kiln cools overnight.\n"})
    assert "kiln cools" in found(project, "kiln")


def test_only_an_adr_in_force_gives_a_decision(project):
    put(project.root / "adr", {"1.md": ADR.format("Superseded by 2", "wood"), "2.md": ADR.format("Accepted", "gas")})
    call(project, "mine", "adr")
    assert [("gas" in thing) for _, predicate, thing in triples(project) if predicate == "decided"] == [True]
    assert "wood" in found(project, "wood")


def test_a_folder_outside_the_project(project, tmp_path):
    files = {".git/HEAD": "", ".gitignore": "private.md\n", "notes/private.md": "Otters nap.\n"}
    notes = put(tmp_path / "wiki", files | {"notes/kiln.md": "The kiln cools overnight.\n"}) / "notes"
    for outcome in ("filed", "unchanged"):
        assert outcomes(call(project, "mine", notes, room="wiki")) == {str(notes / "kiln.md"): outcome}
    put(notes, {"kiln.md": "The kiln cools by noon.\n"})
    call(project, "mine", notes, room="wiki")
    assert found(project, "kiln", room="wiki") == "The kiln cools by noon."


@pytest.mark.parametrize("typed", ["docs", "docs/private.md"])
def test_a_link_that_leads_out_is_not_mined(project, tmp_path, monkeypatch, typed):
    (project.root / "docs").symlink_to(put(tmp_path / "wiki", {"private.md": "Otters nap.\n"}))
    monkeypatch.chdir(project.root)
    with pytest.raises(Refused, match="leads out"):
        call(project, "mine", typed)


@pytest.mark.parametrize("place", ["shop/docs", "wiki"])
def test_mine_passes_the_guard(project, tmp_path, home, place):
    folder = put(tmp_path / place, {"a.md": SECRET, "b.md": f"[no-memory] {PASSWORD}", "c.md": "Kilns cool.\n"})
    assert [each.outcome for each in call(project, "mine", folder)] == ["refused", "refused", "filed"]
    assert not files_holding(PASSWORD, home)
    with pytest.raises(NotFound):
        call(project, "mine", folder / "missing")
    with pytest.raises(Refused):
        call(project, "mine", folder, settings={"read_only": True})


def test_transcripts_are_read_only_with_their_flag(project, home):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z\d]", "-", str(project.root))
    parts = [{"type": "text", "text": "The kiln cools overnight."}, {"type": "tool_use", "input": {"a": "otters"}}]
    asked = "<system-reminder>otters</system-reminder>When is the kiln cool?"
    put(folder, {"a.jsonl": transcript(("user", asked), ("assistant", parts))})
    put(folder, {"b.jsonl": transcript(("user", "Hello"), ("user", SECRET))})
    put(folder, {"c.jsonl": transcript(("user", "Hello"), ("user", "[no-memory] otters"), ("assistant", "otters"))})
    put(folder.with_name("-other"), {"d.jsonl": transcript(("user", "otters"))})
    assert call(project, "mine", folder) == []
    with pytest.raises(UsageError, match="--transcripts"):
        call(project, "mine", folder / "a.jsonl")
    for outcome in ("filed", "unchanged"):
        assert [each.outcome for each in call(project, "mine", transcripts=True)] == [outcome, "refused", "refused"]
    assert "Assistant: The kiln cools overnight." in found(project, "kiln")
    assert not any(files_holding(word, home / ".local") for word in ("otters", PASSWORD))
