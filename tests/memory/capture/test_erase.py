"""What is forgotten or withdrawn leaves every file of ours, and stays out."""

import pytest
from palace_kit import call, files_holding, found, sql, sync

from phasemem.errors import NotFound

WORD = "quokka"


@pytest.fixture
def source(project):
    """A CONTEXT in two versions, quoted by a brief and by the diary."""
    project.finish("01-invoices", "Invoice numbering")
    for rule in ("once", "per tenant"):
        path = project.phase("01-invoices", f"Invoices of {WORD} are numbered {rule}", "Invoices are immutable")
        sync(project)
    project.archive("v1.0", "01-invoices")
    project.phase("02-export", "Use CSV", goal="Export numbered invoices.")
    assert WORD in call(project, "recall").text and WORD in call(project, "read_diary")[0].text
    return path.replace("phases", "milestones/v1.0-phases")


def traces(project, home):
    return files_holding(WORD, home, *project.planning.rglob("MEMORY-RECALL.md"))


def test_forget_erases_every_trace_at_once_and_leaves_the_projects_file(project, home, source):
    with project.palace() as palace:
        assert palace.forget(source).outcome == "forgotten"
        assert traces(project, home) == []
    call(project, "recall")
    assert traces(project, home) == [] and WORD in (project.root / source).read_text()
    assert "Invoice numbering" in call(project, "read_diary")[0].text


def test_forget_erases_the_words_of_a_phases_title_and_goal(project, home):
    path = project.phase("01-invoices", "Invoices are numbered", title=f"{WORD} invoices", goal=f"Bill the {WORD}.")
    project.finish("01-invoices", "Invoice numbering")
    project.phase("02-export", "Use CSV", goal="Export the numbered invoices of phase 1.")
    assert WORD in call(project, "recall").text
    call(project, "forget", path)
    assert traces(project, home) == []


def test_a_tombstone_outlasts_edits_and_moves_until_the_file_is_named(project):
    path = project.phase("01-pets", f"Feed the {WORD}")
    sync(project)
    call(project, "forget", path)
    with pytest.raises(NotFound, match="it was forgotten"):
        call(project, "show", path)
    project.phase("01-pets", f"Feed the {WORD} twice")
    assert call(project, "capture") == []
    project.archive("v1.0", "01-pets")
    assert (sync(project), found(project, WORD), call(project, "status").uncaptured) == ({}, "", [])
    assert call(project, "capture", path.replace("phases", "milestones/v1.0-phases"))[0].outcome == "filed"


def test_a_forgotten_item_stays_out_and_its_neighbours_stay_in(project, source):
    (item,) = call(project, "search", WORD).items
    assert "verbatim copy" in call(project, "forget", item.id).notes[0]
    assert not files_holding(WORD, *project.planning.rglob("MEMORY-RECALL.md"))
    with (project.root / source).open("a") as file:
        file.write("\nA later remark.\n")
    assert found(project, WORD) == "" and "immutable" in found(project, "immutable")
    assert WORD not in f"{call(project, 'facts')}{call(project, 'read_diary')}"


def test_a_forgotten_note_leaves_no_trace_and_can_be_saved_again(project, home):
    note = call(project, "save", f"Feed the {WORD}")
    call(project, "forget", note.id)
    assert traces(project, home) == []
    assert call(project, "save", f"Feed the {WORD}").outcome == "filed"


@pytest.mark.parametrize("mark", ["[no-memory]\n", "---\nretain: false\n---\n"])
def test_opting_out_withdraws_every_earlier_version(project, home, source, mark):
    path = project.root / source
    text = path.read_text()
    path.write_text(mark + text)
    assert sync(project)["refused"] == 1
    assert traces(project, home) == []
    path.write_text(text)
    assert sync(project)["filed"] == 1


@pytest.mark.parametrize("settings", [{"capture_artifacts": False}, {"read_only": True}])
def test_opting_out_holds_even_while_nothing_may_be_filed(project, source, settings):
    path = project.root / source
    path.write_text("[no-memory]\n" + path.read_text())
    with project.palace(**settings) as palace:
        assert WORD not in f"{palace.recall().text}{palace.search(WORD)}{palace.wake_up().text}{palace.read_diary()}"


def test_forgetting_an_artifact_spares_what_agents_wrote_in_the_diary(project):
    path = project.phase("01-pets", f"Feed the {WORD}")
    sync(project)
    call(project, "write_diary", "The tests were slow", agent="executor", phase=1)
    call(project, "forget", path)
    assert [entry.text for entry in call(project, "read_diary")] == ["The tests were slow"]


def test_a_forgotten_diary_entry_is_not_caught_up(project, source):
    call(project, "forget", call(project, "read_diary")[0].id)
    assert call(project, "read_diary") == []
    call(project, "forget", source)
    assert call(project, "read_diary") == []


def test_forget_takes_the_vectors_too(project, model):
    note = call(project, "save", f"Feed the {WORD}")
    assert call(project, "sync").embedded == 1
    call(project, "forget", note.id)
    assert sql("SELECT * FROM vectors") == []


def test_show_does_not_give_a_file_that_has_just_opted_out(project):
    source = project.phase("01-a", "Parcels are weighed twice")
    drawer = call(project, "capture", source)[0].id
    project.write(source.removeprefix(".planning/"), "[no-memory]\nParcels are weighed twice\n")
    assert project.run("show", drawer).returncode == 1


TEMPLATES = {
    "stars": "{% for e in decisions %}\n* {{ e.text }} [{{ e.citation }}]\n{% endfor %}",
    "a table with no ids": "{% for e in decisions %}\n| {{ e.text }} |\n{% endfor %}",
    "wrapped": "{% for e in decisions %}\n{{ e.item.text | wordwrap(12) }}\n{% endfor %}",
    "one line": "{{ decisions | map(attribute='text') | join('; ') | upper }}",
}


@pytest.mark.parametrize("shape", TEMPLATES)
@pytest.mark.parametrize("what", ["drawer", "item"])
def test_forget_reaches_a_brief_of_any_shape_and_leaves_the_rest_in_it(project, shape, what):
    project.write("phasemem/templates/recall.md.j2", TEMPLATES[shape])
    path = project.phase("01-pets", f"Every invoice names the {WORD} that it feeds")
    project.phase("02-tax", "Invoices round once")
    project.phase("03-export", "Use CSV", goal="Export invoices.")
    brief = project.root / call(project, "recall", 3).path
    assert files_holding(WORD, brief)
    call(project, "forget", path if what == "drawer" else "1 D-01")
    assert not files_holding(WORD, brief)
    assert files_holding("round", brief)
