"""A phase's number in a text means the phase that had that number when the text was written."""

import shutil

import pytest
from gsd_kit import Gsd
from kit import Checkout, context
from palace_kit import call, found, section, sync, triples

from phasemem.planning import numbering

NAMES = ["loans", "badges", "fines", "payments", "reports", "exports"]
BY_CARD = "Fines are paid by card. Supersedes phase 3 D-01."


class Library:
    """Six phases, of which the last two are only in the roadmap."""

    def __init__(self, checkout, with_titles=False):
        self.checkout, self.names, self.with_titles = checkout, list(NAMES), with_titles
        self.write_roadmap()
        deferred = ["Export overdue loans in Phase 5", "Gold stars in Phase 2"]
        self.decide("loans", "Loans last seven days", deferred=deferred)
        self.decide("badges", "Members earn badges")
        self.decide("fines", "Fines are paid in cash", "Fines stop at ten euros")
        self.decide("payments", "Receipts have no gaps", BY_CARD, "Refunds obey the cap of Phase 3 D-02")

    def folder(self, name):
        return f"{self.names.index(name) + 1:02}-{name}"

    def write_roadmap(self):
        entries = (f"### Phase {number}: {name.title()}\n" for number, name in enumerate(self.names, 1))
        self.checkout.write("ROADMAP.md", "".join(entries))

    def decide(self, name, *decisions, **details):
        folder = self.folder(name)
        title = f"# Phase {int(folder[:2])}: {name}\n\n" * self.with_titles
        self.checkout.write(f"phases/{folder}/{folder[:2]}-CONTEXT.md", title + context(*decisions, **details))

    def renumber(self, names):
        """As GSD does: folders, files and the roadmap change, and the artifacts' text does not."""
        self.names = names
        for folder in list(self.checkout.planning.glob("phases/*")):
            if folder.name[3:] not in names:
                shutil.rmtree(folder)
                continue
            new = self.folder(folder.name[3:])
            for path in list(folder.glob("[0-9]*")):
                path.rename(path.with_name(new[:2] + path.name[2:]))
            folder.rename(folder.with_name(new))
        self.write_roadmap()

    def remove(self, name):
        self.renumber([each for each in self.names if each != name])

    def edit(self, name, old, new):
        [path] = self.checkout.planning.glob(f"phases/*-{name}/*-CONTEXT.md")
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def why(self, name, label):
        return call(self.checkout, "why", f"{self.folder(name)} {label}")

    def deferred_to(self, name):
        return section(call(self.checkout, "recall", self.names.index(name) + 1).text, "Deferred to this phase")

    def assert_nothing_moved(self):
        assert self.why("fines", "D-01").status == "superseded"
        assert self.why("payments", "D-01").status == "standing"
        assert [each.phase for each in self.why("fines", "D-02").cited_by] == [self.folder("payments")]
        assert "Export overdue" in self.deferred_to("reports")
        assert self.deferred_to("exports") == self.deferred_to("payments") == self.deferred_to("fines") == ""


@pytest.fixture(params=["the palace", "git", "the titles"])
def library(project, request):
    """Each time, only one thing shows how the phases were once numbered."""
    made = Library(project, with_titles=request.param == "the titles")
    if request.param == "the palace":
        sync(project)
    if request.param == "git":
        project.commit()
    return made


@pytest.fixture(params=["the palace", "git"])
def recorded(project, request):
    """A library, and a call that puts its present state on record."""
    record = project.commit if request.param == "git" else lambda: sync(project)
    made = Library(project)
    record()
    return made, record


def test_removing_a_phase_moves_no_reversal_citation_or_deferral(library):
    library.remove("badges")
    library.assert_nothing_moved()


@pytest.mark.real
def test_gsds_own_removal_moves_none(library):
    library.checkout.write("STATE.md", "# State\n\nPhase: 1 of 6\n")
    Gsd(library.checkout).run("phase", "remove", 2)
    library.names.remove("badges")
    library.assert_nothing_moved()


def test_inserting_a_phase_moves_none_either(library):
    library.renumber(["loans", "cards", *NAMES[1:]])
    library.assert_nothing_moved()


def test_two_removals_and_an_archive(recorded):
    library, record = recorded
    library.remove("badges")
    record()
    library.remove("loans")
    record()
    library.checkout.archive("v1.0", "01-fines", "02-payments")
    record()
    assert [library.why(name, "D-01").status for name in ("fines", "payments")] == ["superseded", "standing"]


def test_a_deferral_follows_a_phase_that_is_only_in_the_roadmap(recorded):
    library, record = recorded
    library.decide("payments", "Receipts have no gaps", deferred=["Spreadsheets in Phase 6", "Charts in Phase 5"])
    record()
    library.remove("reports")
    record()
    assert "Spreadsheets" in library.deferred_to("exports") and "Charts" not in library.deferred_to("exports")


def test_a_reversal_of_the_removed_phase_closes_nothing_else(recorded):
    library, record = recorded
    library.decide("payments", "Nobody earns anything. Supersedes phase 2 D-01.")
    record()
    library.remove("badges")
    assert library.why("fines", "D-01").status == "standing"


def test_old_and_new_sentences_in_one_file_each_keep_their_meaning(recorded):
    library, record = recorded
    library.remove("badges")
    record()
    library.edit("payments", "paid by card", "paid by bank card")
    library.edit("payments", "</decisions>", "- **D-04:** Fines have no cap. Supersedes phase 2 D-02.\n</decisions>")
    record()
    assert [library.why("fines", label).replaced_by[0].new.label for label in ("D-01", "D-02")] == ["D-02", "D-04"]
    assert library.why("payments", "D-01").status == "standing"


def test_numbers_that_someone_corrected_are_not_corrected_twice(recorded):
    library, record = recorded
    library.remove("badges")
    library.edit("payments", "phase 3 D-01", "phase 2 D-01")
    record()
    library.assert_nothing_moved()


def test_a_text_written_afterwards_uses_the_new_numbers(library):
    library.remove("badges")
    library.decide("reports", "Receipts may have gaps. Supersedes phase 3 D-01.", date="2026-05-01")
    library.checkout.finish("04-reports", "Reports", requires=["02-fines"], date="2026-05-02")
    assert library.why("payments", "D-01").replaced_by[0].new.phase == "04-reports"
    assert ("04-reports", "requires", "02-fines") in triples(library.checkout)


def test_a_required_phase_and_a_plans_citation_follow_too(recorded):
    library, record = recorded
    library.checkout.finish("04-payments", "Payments", requires=["03-01"])
    library.checkout.plan("04-payments", "Take the money.", body="Count the till, per Phase 3 D-01.")
    record()
    library.remove("badges")
    assert ("03-payments", "requires", "02-fines") in triples(library.checkout)
    assert [finding.item.text for finding in call(library.checkout, "check", 3)] == ["**D-01:** Fines are paid in cash"]


def test_a_note_keeps_its_target(project):
    library = Library(project)
    call(project, "save", "Fines have no cap. Supersedes phase 3 D-02.")
    library.remove("badges")
    assert [library.why(name, "D-02").status for name in ("fines", "payments")] == ["superseded", "standing"]


def test_a_branch_that_was_not_renumbered_reads_its_own_numbers(project):
    library = Library(project)
    project.commit()
    project.git("switch", "-c", "leaner")
    library.remove("badges")
    project.commit()
    library.assert_nothing_moved()
    project.git("switch", "main")
    library.names = NAMES
    assert [library.why(name, "D-01").status for name in NAMES[1:4]] == ["standing", "superseded", "standing"]


def test_a_number_of_an_earlier_milestone_is_left_alone(project):
    for number in (2, 3):
        project.phase(f"milestones/v1.0-phases/0{number}-old{number}", f"Old rule {number}", date="2026-01-01")
    library = Library(project)
    library.decide("loans", "A new rule. Supersedes phase 3 D-01.")
    sync(project)
    library.remove("badges")
    assert [call(project, "why", f"0{n}-old{n} D-01").status for n in (2, 3)] == ["standing", "superseded"]


def test_an_export_keeps_the_old_numbers(project, tmp_path, monkeypatch):
    library = Library(project)
    sync(project)
    library.remove("badges")
    lines = list(call(project, "export"))
    monkeypatch.setenv("PHASEMEM_PALACE", str(tmp_path / "second"))
    call(project, "import_export", lines, apply=True)
    library.assert_nothing_moved()


def test_rulings_and_forgetting_reach_a_clone_that_came_after_the_renumbering(project, tmp_path):
    library = Library(project.configure(enabled=True, share_in_git=True))
    call(project, "supersede", "3 D-02", "4 D-03")
    call(project, "forget", library.why("payments", "D-01").item.id)
    summary = project.finish("03-fines", "A till with a walnut drawer")
    sync(project)
    call(project, "forget", summary)
    project.commit()
    library.remove("badges")
    project.commit()
    project.git("clone", project.root, tmp_path / "clone")
    clone, theirs = Checkout(tmp_path / "clone"), {"palace": tmp_path / "theirs"}
    ruled = call(clone, "why", "2 D-02", settings=theirs)
    assert ruled.status == "superseded" and ruled.item.id != library.why("fines", "D-02").item.id
    assert found(clone, "walnut gaps", settings=theirs) == ""
    call(clone, "supersede", "1 D-01", "3 D-02", settings=theirs)
    clone.commit()
    project.git("pull", clone.root, "main")
    assert library.why("loans", "D-01").status == "superseded"
    assert found(project, "walnut gaps") == ""


def numbered(*names, first=1):
    return frozenset((str(number), name) for number, name in enumerate(names, first))


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (numbered("a", "b", "c", "d", "e"), {}),
        (numbered("a", "retitled", "c", "d"), {}),
        (numbered("x", "y"), {}),
        (numbered("a", "c", "d"), {"2": None, "3": "2", "4": "3"}),
        (numbered("a", "c", "retitled"), {"2": None, "3": "2", "4": "3"}),
        (numbered("a", "c", "b", "d"), {"2": "3", "3": "2"}),
        (numbered("a", "b", "c") | {("999.1", "d")}, {"4": "999.1"}),
    ],
)
def test_what_became_of_each_number(now, expected):
    assert numbering.moves(numbered("a", "b", "c", "d"), (now,)) == expected


def test_a_phase_that_was_renumbered_and_finished_between_two_looks_is_the_same_phase(project):
    library = Library(project)
    before = library.why("fines", "D-02").item.id
    library.remove("badges")
    project.plan("02-fines", "Collect fines.")
    project.finish("02-fines", "A till")
    assert library.why("fines", "D-02").item.id == before
