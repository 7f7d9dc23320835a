"""What has become of the code that an item names."""

import shutil

import code_kit
import postgres_kit
import pytest
from code_kit import TAX, commit, fates, first_phase, move, write_code
from kit import Checkout
from palace_kit import call, sql

from phasemem.checkout.code_history import CodeHistory
from phasemem.checkout.repository import GitTooSlow
from phasemem.memory.code import log
from phasemem.memory.code.marking import with_former_paths

globals().update(code_kit.FIXTURES | postgres_kit.FIXTURES)

PRESENT = ("present", None, None)
WITHOUT_LEGACY = TAX.replace("legacy_rate", "legacy_rate_v2")


def test_moved_and_gone_code_is_marked_wherever_its_item_is_given(taxed):
    move(taxed, "src/tax.py", "src/levy.py")
    gone = commit(taxed, "Drop the old rate", old=None, levy=WITHOUT_LEGACY)
    moved = move(taxed, "src/levy.py", "billing/levy.py")
    write_code(taxed, "README.md", "We had legacy_rate.")
    taxed.archive("v1", "01-tax")
    taxed.phase("02-refunds", "Refunds round tax as Phase 1 D-01 does.")
    commit(taxed, "Archive")
    assert fates(taxed) == {
        "src/tax.py": ("moved", "billing/levy.py", moved),
        "src/old.py": ("gone", None, gone),
        "round_tax": PRESENT,
        "legacy_rate": ("gone", None, gone),
    }
    mark = f"`src/tax.py` moved to `billing/levy.py` in {moved[:7]}; `src/old.py` gone in {gone[:7]}"
    with taxed.palace() as palace:
        brief = palace.recall(2)
        given = [brief.items[0], palace.search("legacy_rate").items[0], palace.show("1 D-01").item]
        assert [len(item.code) for item in given] == [4, 4, 4]
        assert f"(Code: {mark}" in brief.text
    assert mark in taxed.run("search", "legacy_rate").stdout.decode()
    with taxed.served() as palace:
        paths = with_former_paths(palace.opening.to_write(), ["billing/levy.py"])
        assert paths == {"billing/levy.py": ["billing/levy.py", "src/levy.py", "src/tax.py"]}
    assert call(taxed, "recall", 2, settings={"read_only": True}, write=False).text == brief.text


def test_what_came_back_or_went_to_another_file_is_present(taxed):
    commit(taxed, "Split", old=None, tax=WITHOUT_LEGACY, rates="def legacy_rate(): ...\n")
    commit(taxed, "Bring it back", old="OTHER = 1\n")
    assert set(fates(taxed).values()) == {PRESENT}
    gone = commit(taxed, "Drop it at last", rates="")
    commit(taxed, "Go on", tax=WITHOUT_LEGACY + "# More\n")
    assert fates(taxed)["legacy_rate"] == ("gone", None, gone)


def test_uncommitted_and_ignored_code_is_not_gone(taxed):
    commit(taxed, "Drop", old=None, tax=WITHOUT_LEGACY)
    taxed.phase("02-refunds", "Refunds follow Phase 1 D-01.")
    with taxed.palace() as palace:
        assert [name.state for name in palace.why("1 D-01").item.code] == ["present", "gone", "present", "gone"]
        write_code(taxed, "src/old.py", "legacy_rate = 1\n")
        assert {name.state for name in palace.recall(2).items[0].code} == {"present"}
    (taxed.root / "src/old.py").unlink()
    write_code(taxed, ".gitignore", "old.py\n")
    assert "src/old.py" not in fates(taxed)


def test_a_project_in_a_subfolder_follows_code_out_of_it(tmp_path):
    top = Checkout(tmp_path / "all")
    top.planning.rmdir()
    top.git("init")
    project = first_phase(Checkout(top.root / "shop"))
    moved = move(top, "shop/src/tax.py", "common/tax.py")
    assert fates(project)["src/tax.py"] == ("moved", "../common/tax.py", moved)
    assert fates(project)["round_tax"] == PRESENT


@pytest.mark.parametrize("how", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_history_has_no_false_marks(taxed, tmp_path, how):
    commit(taxed, "Rename and edit", tax=None, levy=TAX + "# Edited\n")
    taxed.git("config", "uploadpack.allowFilter", "true")
    taxed.git("clone", how, taxed.root.as_uri(), tmp_path / "clone")
    found = fates(Checkout(tmp_path / "clone"))
    assert found["src/old.py"] == PRESENT
    assert set(found.values()) == {PRESENT}


def test_a_worktree_has_its_own_marks_and_no_git_has_none(taxed, tmp_path):
    taxed.git("worktree", "add", tmp_path / "side")
    side = Checkout(tmp_path / "side")
    gone = commit(side, "Drop", old=None)
    assert (fates(side)["src/old.py"], fates(taxed)["src/old.py"]) == (("gone", None, gone), PRESENT)
    shutil.rmtree(taxed.root / ".git")
    assert fates(taxed) == {}


def test_marks_take_no_entry_out_of_a_full_brief(taxed):
    subjects = ["refunds", "invoices", "coupons", "exports", "receipts", "quotes", "deposits", "credits"]
    said = "{0} are taxed in `src/old.py`, where {0} of {1} days keep the {0} rate until the {0} are paid in full."
    taxed.phase("01-tax", *(said.format(subject, days) for days, subject in enumerate(subjects)))
    taxed.phase("02-more", "Keep " + ", ".join(f"Phase 1 D-0{n}" for n in range(1, 9)))
    commit(taxed, "docs(02): context")
    with taxed.palace(recall_budget=1100) as palace:
        before = palace.recall(2)
        commit(taxed, "chore(01): drop", old=None)
        after = palace.recall(2)
    assert [item.id for item in after.items] == [item.id for item in before.items]
    assert after.text.count("`src/old.py` gone in") == before.text.count("are taxed") > 3
    assert after.text.endswith(before.text[-40:])


def test_a_run_that_is_out_of_time_leaves_marks_out_and_the_next_goes_on(taxed, monkeypatch):
    taxed.phase("02-refunds", "Refunds follow Phase 1 D-01.")
    commit(taxed, "Drop", old=None)
    logged = CodeHistory.logged
    read = []

    def two_batches_only(git, commits):
        if len(read) == 2:
            raise GitTooSlow("git did not answer in time")
        read.append(commits)
        return logged(git, commits)

    monkeypatch.setattr(log, "_BATCH", 1)
    monkeypatch.setattr(CodeHistory, "logged", two_batches_only)
    late = call(taxed, "recall", 2)
    assert (late.status, "never_was" in late.text, "Code:" in late.text) == ("ok", True, False)
    assert "time ran out" in late.text
    read.clear()
    assert "`src/old.py` gone in" in call(taxed, "recall", 2).text


def test_either_database_spares_a_later_process_the_search(either, taxed, monkeypatch):
    gone = commit(taxed, "Drop", tax=WITHOUT_LEGACY)
    first = fates(taxed)
    monkeypatch.delattr(CodeHistory, "logged")
    monkeypatch.delattr(CodeHistory, "holders")
    assert fates(taxed, read_only=True) == first
    assert first["legacy_rate"] == ("gone", None, gone)


def test_the_ledger_keeps_no_word_of_an_item_or_a_subject(taxed):
    commit(taxed, "Drop the pelican", tax=WITHOUT_LEGACY)
    assert fates(taxed)["legacy_rate"][0] == "gone"
    kept = str(sql("SELECT * FROM code_answers"))
    assert ("src/tax.py" in kept, "legacy_rate" in kept, "pelican" in kept) == (True, False, False)
