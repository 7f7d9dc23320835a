"""`why PATH`."""

from pathlib import Path

import code_kit
import pytest
from code_kit import commit, move

from phasemem import NotFound, UsageError, Why
from phasemem.cli.file_story import story_lines
from phasemem.model import CodeCommit, FileEvent, FileStory

globals().update(code_kit.FIXTURES)


def test_a_story_runs_in_order_across_a_rename_whichever_name_is_given(taxed, monkeypatch):
    moved = move(taxed, "src/tax.py", "billing/levy.py")
    taxed.phase("02-levy", "Supersedes Phase 1 D-01: `billing/levy.py` rounds down.", date="2026-04-01")
    commit(taxed, "docs(02): context")
    with taxed.palace() as palace:
        story = palace.why("billing/levy.py")
        assert [(event.kind, event.ended) for event in story.events] == [
            ("phase", False),
            ("decision", True),
            ("problem", False),
            ("commit", False),
            ("phase", False),
            ("decision", False),
        ]
        assert (story.path, story.former_paths, story.events[3].commit) == ("billing/levy.py", ("src/tax.py",), moved)
        assert [each.subject for each in story.events[0].commits] == ["feat(01-01): add tax"]
        assert palace.why("src/tax.py") == palace.why("levy.py:12") == palace.why(Path("billing/levy.py")) == story
        monkeypatch.chdir(taxed.root / "src")
        assert palace.why("../billing/levy.py") == palace.why("tax.py") == story
    assert "ended decision: D-01" in taxed.run("why", "src/tax.py").stdout.decode()


def test_a_deleted_file_has_a_story_and_a_new_one_of_an_old_name_its_own(taxed):
    commit(taxed, "Drop", old=None)
    move(taxed, "src/tax.py", "src/levy.py")
    commit(taxed, "Begin again", tax="NEW = 1\n")
    with taxed.palace() as palace:
        assert palace.why("src/old.py").events[-1].commits[0].change == "deleted"
        commits = [each.subject for event in palace.why("src/tax.py").events for each in event.commits]
    assert commits == ["Begin again"]


def test_with_no_git_the_record_alone_tells_it_and_other_names_mean_what_they_did(project):
    source = project.phase("01-tax", "Round in `src/tax.py`.")
    project.finish("01-tax", "Tax", files=["src/tax.py", "a/index.ts", "b/index.ts"])
    with project.palace() as palace:
        assert [event.kind for event in palace.why("src/tax.py").events] == ["phase", "decision"]
        assert isinstance(palace.why(f"{source}:12"), Why)
        with pytest.raises(UsageError, match="not an item"):
            palace.why(source)
        with pytest.raises(UsageError, match="2 files have that name"):
            palace.why("index.ts")
        for unknown in ("src/none.py", "--all", ":(glob)*", "../outside.py"):
            with pytest.raises(NotFound, match="nothing in this wing is called"):
                palace.why(unknown)


def test_hundreds_of_commits_take_a_few_lines():
    commits = tuple(CodeCommit(f"{n:07}", "2026-03-01", "Edit", ("a.py",)) for n in range(300))
    loose = (FileEvent("commit", each.date, each.subject, commits=(each,)) for each in commits)
    phase = FileEvent("phase", "2026-03-01", "Tax", "01-tax", "phase 01", commits=commits)
    lines = list(story_lines(FileStory("a.py", (phase, *loose))))
    assert len(lines) == 11
    assert lines[2].strip() == "298 commits, 0000000 to 0000297"


def test_a_file_that_only_a_debug_note_lists_has_a_story(project):
    note = "---\nstatus: resolved\n---\n## Resolution\nroot_cause: No host\nfix: Set it\nfiles_changed: [app/mail.py]\n"
    project.write("debug/no-mail.md", note)
    assert "problem" in [event["kind"] for event in project.json("why", "app/mail.py")["events"]]
