"""What becomes of a refused edit, and of texts that an older guard let in."""

import json
import sqlite3
from contextlib import closing

import pytest
from kit import context, texts, tree

from phasemem import guard

SECRET = "vR2kmW9x" + "Lp4Tn8Bc"
LEAK = f"Deploy with mysql -u root -p{SECRET} by hand."


@pytest.fixture
def leaky(project, tmp_path, monkeypatch):
    """A palace that was filled under a guard which knew no credential."""
    project.configure(enabled=True)
    project.phase("01-staging", "Staging has its own database.", LEAK)
    project.finish("01-staging", "A staging database")
    project.phase("02-deploy", "Deploy staging with mysql.")
    with monkeypatch.context() as older:
        older.setattr(guard, "VERSION", 1)
        older.setattr(guard, "credential", lambda text: None)
        with project.palace() as palace:
            palace.curate(1)
            palace.save(f"For staging: {LEAK}")
            palace.push_handoff(LEAK, agent="ada")
            assert SECRET in "".join(palace.export())
    return project


@pytest.mark.parametrize("read_only", [True, False])
def test_what_an_older_guard_let_in_reaches_no_output(leaky, read_only):
    with leaky.palace(read_only=read_only, share_in_git=True) as palace:
        said = [palace.recall(2, write=False), palace.search("deploy mysql staging", history=True), palace.wake_up()]
        said += [palace.facts(history=True), palace.read_diary(), list(palace.export()), palace.status()]
    assert "Deploy staging" in repr(said) and SECRET not in repr(said)
    assert SECRET not in repr(tree(leaky.planning / "memory"))


def test_an_export_names_what_it_withholds_and_imports_whole(leaky, tmp_path):
    done = leaky.run("export")
    named = json.loads(done.stdout.splitlines()[0])["withheld"]
    assert len(named) == 4 and all(each["id"] in done.stderr.decode() for each in named)
    with leaky.palace(palace=tmp_path / "other") as other:
        assert other.import_export(done.stdout.decode(), apply=True).refusals == ()


def test_nothing_is_deleted_until_the_remedy_that_doctor_gives_is_followed(leaky):
    source = leaky.phase("01-staging", "Staging has its own database.")
    with leaky.palace() as palace:
        palace.sync()
        remedies = [check.detail for check in palace.doctor() if check.name == "withheld"]
        withheld = palace.withheld()
        assert [f"phasemem forget {each.id}" in said for each, said in zip(withheld, remedies, strict=True)] == [
            True
        ] * 4
        ledger = f"{palace.settings.palace}/ledger.sqlite3"
        assert SECRET in palace.show(next(each.id for each in withheld if "line 1 " in each.reason)).text
        for each in withheld:
            if each in palace.withheld():
                palace.forget(each.id)
        palace.capture(leaky.root / source)
        assert palace.withheld() == []
        assert "**D-01:** Staging has its own database." in texts(palace.recall(2))
    with closing(sqlite3.connect(ledger)) as database:
        assert SECRET not in "".join(database.iterdump())


def test_a_refused_edit_takes_the_earlier_text_out_of_the_brief_until_it_is_mended(project):
    project.phase("01-money", "Money is stored as whole cents.")
    project.phase("02-invoices", "Invoices total the money.")
    with project.palace() as palace:
        assert "whole cents" in palace.recall(2).text
        project.phase("01-money", "Money is stored as a decimal.", LEAK)
        assert texts(palace.recall(2)) == [] and "not recalled" in palace.recall(2).text
        project.phase("01-money", "Money is stored as a decimal.")
        assert texts(palace.recall(2))[0] == "**D-01:** Money is stored as a decimal."


def test_a_brief_names_a_refused_file_only_when_its_phase_is_related(project):
    for number in range(1, 13):
        project.phase(f"{number:02}-part", f"Part {number} of the invoices is totalled by month.")
    project.write("phases/02-part/02-CONTEXT.md", context(LEAK))
    near = project.write("phases/11-part/11-CONTEXT.md", context(LEAK))
    with project.palace() as palace:
        assert palace.recall(12).notes == (f"refused, so not recalled: {near} (phasemem status says why)",)
        assert len(palace.status().refused) == 2
