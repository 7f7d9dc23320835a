"""Every Markdown file of the planning folder is filed, and the new kinds take part in what stands."""

import pytest
from kit import texts
from palace_kit import call, found, section, sql, sync

RESEARCH = (
    "## Common Pitfalls\n\n### Pitfall 1: Clock skew\n\n**What goes wrong:** Tokens expire early on every dock whose "
    "clock has drifted since the night before, and the rider then cannot return the bike at all.\n\n"
    "**How to avoid:** Allow two minutes either way, and set each clock from the server whenever a dock reports in.\n\n"
    "**Warning signs:** Marmots whistle near dusk.\n"
)
LOG = (
    "## Job queue\n\n| Option | Description | Selected |\n|---|---|---|\n"
    "| Redis queue | Fast | ✓ |\n| Postgres table | Fewer servers | |\n"
)
PROJECT = (
    "## Key Decisions\n\n| Decision | Rationale | Outcome |\n|---|---|---|\n"
    "| Invoices are sent monthly by post | Cheap | Good |\n"
)
PLACES = [
    "ROADMAP.md",
    "milestones/v1.0-REQUIREMENTS.md",
    "codebase/STACK.md",
    "research/SUMMARY.md",
    "spikes/001-try/README.md",
    "workstreams/pay/STATE.md",
    "quick/NOTES.md",
    "phases/01-a/01-VALIDATION.md",
    "phases/01-a/.continue-here.md",
    "phases/01-a/design/notes.markdown",
]


def test_every_markdown_file_is_filed_verbatim_once_and_can_be_searched(project):
    sources = {
        f"heron{n}x": project.write(place, f"# Notes\r\n\r\nSee heron{n}x.\r\n") for n, place in enumerate(PLACES)
    }
    assert sync(project) == {"filed": len(PLACES)}
    assert sync(project) == {"unchanged": len(PLACES)}
    with project.palace() as palace:
        for word, source in sources.items():
            assert [hit.source for hit in palace.search(word).items] == [source]
            assert palace.show(source).content == (project.root / source).read_bytes()


def test_the_lines_that_an_item_leaves_out_are_still_found(project):
    project.write("phases/01-a/01-RESEARCH.md", RESEARCH)
    assert "Marmots" in found(project, "marmots")


def test_status_counts_quick_tasks_and_names_what_it_passes_over(project):
    project.phase("01-a", "One thing")
    project.write("quick/260301-abc-typo/SUMMARY.md", "# Typo\n")
    for place in ("sketches/a.html", "spikes/x/node_modules/p/README.md", "other/ROADMAP.md", "memory/a.md"):
        project.write(place, "text")
    call(project, "recall", 1)
    status = call(project, "status")
    assert (status.phases, status.quick_tasks, status.uncaptured) == (1, 1, [])
    assert [(each.source.removeprefix(".planning/"), each.reason[:12]) for each in status.passed_over] == [
        ("other/ROADMAP.md", "in another p"),
        ("sketches/a.html", "not Markdown"),
        ("spikes/x/node_modules/", "hidden, or i"),
    ]
    assert b"Passed over:\n  .planning/other/ROADMAP.md" in project.run("status").stdout


def captured_by_name(project, place, text):
    """As release 0.1.0 left a file that it did not scan: a drawer of the kind `file`, in a phase of its own."""
    project.phase("01-a", "One thing")
    (project.root / "elsewhere.md").write_text(text, encoding="utf-8")
    [captured] = call(project, "capture", "elsewhere.md")
    (project.root / "elsewhere.md").unlink()
    source = project.write(place, text)
    sql(f"UPDATE phases SET name = '{source}', dir = '{source}' WHERE kind = 'file'")
    sql(f"UPDATE drawers SET source = '{source}', name = '{source.rpartition('/')[2]}'")
    return captured.id, source


@pytest.mark.parametrize("place", ["phases/01-a/01-RESEARCH.md", "research/PITFALLS.md"])
def test_a_file_that_was_captured_by_name_keeps_its_drawer_and_gains_its_items(project, place):
    drawer, source = captured_by_name(project, place, RESEARCH)
    sync(project)
    shown = call(project, "show", source)
    assert (shown.id, shown.kind, [item.kind for item in shown.items]) == (drawer, "research", ["pitfall"])
    assert sync(project) == {"unchanged": 2} and call(project, "status").drawers == 2


@pytest.mark.parametrize("place", ["phases/01-a/01-RESEARCH.md", "research/PITFALLS.md"])
def test_one_that_was_forgotten_stays_so_even_once_its_phase_is_archived(project, place):
    drawer, _ = captured_by_name(project, place, RESEARCH)
    call(project, "forget", drawer)
    assert found(project, "clock skew") == ""
    project.archive("v1.0", "01-a")
    assert found(project, "clock skew") == ""


@pytest.fixture
def queued(project):
    project.phase("01-jobs", "Jobs run on a Redis queue", "Failed jobs are kept for a month")
    project.write("phases/01-jobs/01-DISCUSSION-LOG.md", LOG)
    project.phase("03-next", "The job queue takes a Postgres table for exports", date="2026-03-09")
    return project


@pytest.mark.parametrize(("label", "is_shown"), [("D-01", False), ("D-02", True)])
def test_a_rejected_option_ends_when_the_choice_does(queued, label, is_shown):
    assert "Postgres table" in section(call(queued, "recall", 3).text, "Tried or rejected")
    queued.phase("02-move", f"That has changed. Supersedes Phase 1 {label}.", date="2026-03-05")
    assert ("Not chosen" in call(queued, "recall", 3).text) == is_shown
    assert bool(texts(call(queued, "search", "Postgres table", kind="rejected"))) == is_shown


def test_a_rejected_option_and_the_projects_decisions_go_on_the_sheet_and_can_be_ruled_on(queued, tmp_path):
    queued.write("PROJECT.md", PROJECT)
    queued.phase("03-next", "The job queue is a Postgres table", "Invoices are sent weekly by post", date="2026-03-09")
    sheet = call(queued, "review", 3)
    olds = {pair.old.artifact: pair.old.id for pair in sheet.pairs}
    assert "### Rejected" in sheet.text and "## Earlier: PROJECT.md" in sheet.text
    verdicts = [
        {"old": olds["discussion"], "new": "D-01", "verdict": "replaced"},
        {"old": olds["project"], "new": "D-02", "verdict": "replaced"},
    ]
    call(queued, "apply_review", verdicts, 3, by="person")
    fresh = {"palace": tmp_path / "fresh"}
    assert {call(queued, "why", each["old"], settings=fresh).status for each in verdicts} == {"superseded"}


def test_the_first_phase_is_reviewed_against_the_projects_decisions(project):
    project.write("PROJECT.md", PROJECT)
    project.phase("01-post", "Invoices are sent weekly by post")
    assert [phase.dir for phase in call(project, "pending_reviews").phases] == [".planning/phases/01-post"]
