"""`share_in_git`, between real clones that each have a palace of their own."""

import os
from dataclasses import replace

import pytest
from kit import Checkout, tree
from palace_kit import PASSWORD, SECRET, call, files_holding, found, sync

from phasemem.deadline import Deadline
from phasemem.memory.capture.survey import survey
from phasemem.memory.exchange import sharing
from phasemem.memory.exchange.sharing import folder as shared_folder
from phasemem.memory.exchange.sharing.things import Kind, Thing

OLD, NOTE = "Invoices are kept for thirty days.", "The quokka printer jams."


class Clone(Checkout):
    def palace(self, **settings):
        return super().palace(palace=f"{self.root}.palace", **settings)

    def pull(self, other):
        """Fails on a conflict."""
        self.commit(), other.commit()
        self.git("pull", "--no-rebase", "--no-edit", other.root, "HEAD")

    def clone(self, name):
        self.commit()
        self.git("clone", self.root, self.root.with_name(name))
        return Clone(self.root.with_name(name))

    @property
    def shared(self):
        return tree(self.planning / "memory")

    def diary(self, **options):
        return [entry.text for entry in call(self, "read_diary", **options)]


@pytest.fixture
def ada(tmp_path):
    first = Clone(tmp_path / "ada").configure(enabled=True, share_in_git=True)
    first.phase("01-billing", OLD, "Refunds need approval.")
    first.finish("01-billing", "A wombat mailer")
    first.phase("02-archive", "Receipts go to cold storage.", date="2026-04-01")
    return first


@pytest.fixture
def bo(ada):
    return ada.clone("bo")


def settle(*clones):
    """Exchange all, and check that nothing goes on bouncing between them."""
    for turn in range(3):
        before = [each.shared for each in clones]
        for each, other in zip(clones, (*clones[1:], clones[0]), strict=True):
            each.pull(other)
            assert call(each, "sync").notes == ()
        if turn == 2:
            assert [each.shared for each in clones] == before


def test_two_clones_add_notes_and_a_third_recalls_both(ada, bo, tmp_path):
    call(ada, "save", NOTE)
    call(bo, "save", "The quokka scanner hums.\n\n---\nÜber 東京\n", room="Gear")
    for each in (ada, bo):
        call(each, "save", "Both saw the quokka.")
    ada.pull(bo)
    third = ada.clone("cy")
    brief = third.json("recall", "--topic", "quokka", env={"HOME": str(tmp_path / "empty")})["text"]
    assert [brief.count(word) for word in ("jams", "hums", "Both")] == [1, 1, 1]
    assert "東京" in found(third, "scanner", room="gear") and third.git("status", "--porcelain") == ""


def test_a_ruling_and_its_undoing_travel(ada, bo):
    call(ada, "supersede", "1 D-01", "2 D-01")
    bo.pull(ada)
    assert OLD not in found(bo, "thirty") and OLD not in found(bo.clone("cy"), "thirty")
    call(bo, "supersede", "1 D-01", "2 D-01", undo=True)
    settle(ada, bo)
    assert OLD in found(ada, "thirty") and OLD in found(ada.clone("di"), "thirty")
    call(ada, "supersede", "1 D-01", "2 D-01")
    settle(ada, bo)
    assert OLD not in found(bo, "thirty")


def test_the_diary_travels_in_order(ada, bo):
    days = [f"Day {n}." for n in range(6)]
    for text in days:
        call(ada, "write_diary", text, agent="ada")
    for each in (ada, bo):
        call(each, "curate", 1)
    for text in ("First try.", "Second try."):
        call(bo, "write_diary", text, agent="bo", phase=2)
    settle(ada, bo)
    assert ada.diary() == bo.diary() == ada.clone("cy").diary()
    assert ada.diary()[:7] == [*days[::-1], "Second try."] and len(ada.diary()) == 8


def test_phases_with_one_name_keep_their_own_entries(ada):
    call(ada, "write_diary", "The first billing.", phase=1)
    ada.archive("v1.0", "01-billing")
    sync(ada)
    ada.phase("01-billing", "Taxes are added last.", date="2026-05-01")
    call(ada, "write_diary", "The second billing.", phase=1)
    other = ada.clone("cy")
    assert other.diary(agent="user") == ["The second billing.", "The first billing."]
    assert other.diary(agent="user", phase=1) == ["The second billing."]


def test_a_forgotten_note_goes_everywhere_and_can_be_saved_again(ada, bo, tmp_path):
    note = call(ada, "save", NOTE)
    call(bo, "save", NOTE)
    call(ada, "forget", note.id)
    settle(ada, bo)
    assert not files_holding("quokka", ada.planning, bo.planning, tmp_path / "ada.palace", tmp_path / "bo.palace")
    third = ada.clone("cy")
    call(third, "save", NOTE)
    settle(ada, third)
    assert NOTE in found(ada, "quokka") and NOTE in found(third, "quokka")


def test_both_clones_may_forget_one_note(ada, bo):
    note = call(ada, "save", "Quokka.")
    settle(ada, bo)
    for each in (ada, bo):
        call(each, "forget", note.id)
    settle(ada, bo)
    assert found(ada, "quokka") == found(bo, "quokka") == ""


def test_a_forgotten_artifact_or_item_does_not_come_back_through_the_diary(ada, bo):
    ada.archive("v1.0", "01-billing")
    sync(ada)
    settle(ada, bo)
    assert "wombat" in bo.diary()[0] and "Refunds" in bo.diary()[0]
    summary = ".planning/milestones/v1.0-phases/01-billing/01-01-SUMMARY.md"
    call(ada, "forget", summary)
    call(ada, "forget", call(ada, "search", "refunds").items[0].id)
    settle(ada, bo)
    for each in (ada, bo, ada.clone("cy")):
        assert found(each, "wombat refunds") == "" and OLD in each.diary()[0]
        assert not files_holding("wombat", each.planning / "memory")
    call(bo, "capture", summary)
    ada.pull(bo)
    assert "wombat" in found(ada, "wombat")


def test_an_entry_from_a_clone_that_had_not_heard_is_not_taken_in(ada, bo):
    call(ada, "forget", call(ada, "search", "refunds").items[0].id)
    call(bo, "curate", 1)
    ada.pull(bo)
    assert "Refunds" in str(ada.shared) and "Refunds" not in str(ada.diary())
    settle(ada, bo)
    assert "Refunds" not in str((ada.shared, bo.shared, bo.diary()))


def test_a_forgotten_diary_entry_is_not_written_again_by_a_clone(ada, bo):
    ada.archive("v1.0", "01-billing")
    sync(ada)
    settle(ada, bo)
    call(ada, "forget", call(ada, "read_diary")[0].id)
    third = ada.clone("cy")
    assert third.diary() == [] and third.git("status", "--porcelain") == ""
    settle(ada, bo)
    assert ada.diary() == bo.diary() == []


def test_switching_branches_leaves_no_stray_file(ada):
    ada.commit()
    ada.git("switch", "-c", "side")
    ada.phase("03-parcels", "Parcels are weighed twice.")
    call(ada, "save", NOTE)
    call(ada, "write_diary", "Heavy day.", phase=3)
    call(ada, "supersede", "1 D-01", "3 D-01")
    ada.commit()
    assert len(ada.shared) == 2
    for branch in ("main", "side", "main"):
        ada.git("switch", branch)
        sync(ada)
        assert ada.git("status", "--porcelain") == ""


def test_a_second_sync_touches_no_file(ada):
    call(ada, "save", NOTE, settings={"share_in_git": False})
    assert ada.shared == {}
    sync(ada)
    [file] = (ada.planning / "memory").iterdir()
    os.utime(file, (1, 1))
    before = ada.shared
    sync(ada)
    assert (ada.shared, file.stat().st_mtime) == (before, 1)


def test_an_open_palace_sees_what_a_pull_brings(ada, bo):
    call(ada, "save", "An earlier note.")
    bo.pull(ada)
    for path in (bo.planning, *bo.planning.rglob("*")):
        os.utime(path, (1, 1))
    with bo.palace() as palace:
        assert not palace.search("quokka").items and not palace.search("quokka").items
        call(ada, "save", NOTE)
        bo.pull(ada)
        assert palace.search("quokka").items


def test_windows_line_ends_change_nothing(ada, bo):
    call(ada, "save", f"{NOTE}\nTwice.")
    bo.git("config", "core.autocrlf", "true")
    bo.pull(ada)
    assert b"\r\n" in b"".join(bo.shared.values())
    assert call(bo, "sync").notes == () and NOTE in found(bo, "quokka") and len(bo.shared) == 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "",
        lambda text: text[:-8],
        lambda text: f"<<<<<<< ours\n{text}",
        lambda text: text.replace('"notes"', "7"),
        lambda text: text.replace("jams", SECRET),
    ],
)
def test_a_spoilt_file_is_named_and_passed_over(ada, spoil, tmp_path):
    call(ada, "save", NOTE)
    [file] = (ada.planning / "memory").iterdir()
    call(ada, "save", "The platypus is late.")
    file.write_text(spoil(file.read_text()))
    other = ada.clone("cy")
    [note] = call(other, "sync").notes
    assert file.name in note and PASSWORD not in note and file.name in call(other, "recall", 2, write=False).text
    assert found(other, "quokka platypus") == "The platypus is late." and other.shared == ada.shared


def test_a_well_formed_file_still_passes_the_guard(ada, tmp_path):
    thing = Thing(Kind.NOTE, {"room": "notes", "author": ""}, SECRET, "2026-03-01T00:00:00.000000Z")
    shared_folder.write(str(ada.planning / "memory"), thing)
    [note] = call(ada, "sync").notes
    assert thing.file_name in note and PASSWORD not in note and not files_holding(PASSWORD, tmp_path / "ada.palace")


def test_when_time_runs_out_the_rest_waits(ada):
    call(ada, "save", NOTE)
    other = ada.clone("cy")
    with other.served(palace=f"{other.root}.palace") as palace:
        space = palace.opening.to_write()
        assert "time ran out" in sharing.reconcile(replace(space, deadline=Deadline(0)), survey(space))[0]
    assert NOTE in found(other, "quokka") and other.shared == ada.shared


def test_a_link_out_of_the_project_is_not_followed(ada, tmp_path):
    (tmp_path / "outside").mkdir()
    (ada.planning / "memory").symlink_to(tmp_path / "outside")
    assert "leads out" in call(ada, "save", NOTE).reason and tree(tmp_path / "outside") == {}


@pytest.mark.parametrize("command", [("supersede", "1 D-01", "2 D-01"), ("capture", "--phase", 2), ("save", NOTE)])
def test_a_command_says_when_what_it_stored_could_not_be_shared(project, tmp_path, command):
    project.configure(enabled=True, share_in_git=True)
    project.phase("01-store", OLD)
    project.phase("02-archive", "Invoices are kept for ten years.")
    (project.planning / "memory").symlink_to(tmp_path)
    done = project.run(*command)
    assert (done.returncode, done.stderr.count(b"nothing is shared")) == (0, 1)
    assert "nothing is shared" in str(project.json(*command))
