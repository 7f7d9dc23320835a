"""What the ledger promises, held against SQLite and against a real PostgreSQL."""

import invented
import numpy as np
import postgres_kit
import pytest
from kit import Checkout, context, texts
from palace_kit import SECRET, call, found, sql, sync, triples

from phasemem.errors import NotFound, PalaceUnavailable, Refused
from phasemem.ledger.store import FORMAT_VERSION

globals().update(postgres_kit.FIXTURES)
OLD, NEW = "Invoices are kept for thirty days.", "Receipts go to cold storage each quarter."


@pytest.fixture
def shop(either, project):
    project.phase("01-billing", OLD, "Refunds need a manager's approval.")
    project.finish("01-billing", "An invoice mailer", problems=[("Totals drifted", "Floats rounded", "Use cents")])
    project.phase("02-archive", NEW, date="2026-04-01")
    assert sync(project) == {"filed": 3}
    return project


def test_a_drawer_is_kept_byte_for_byte_with_its_versions(shop):
    first = call(shop, "show", ".planning/phases/02-archive/02-CONTEXT.md")
    content = context("Quittungen für 東京 gelten 100% – wirklich?").replace("\n", "\r\n").encode("utf-16")
    path = shop.write("phases/02-archive/02-CONTEXT.md", content)
    assert sync(shop) == {"updated": 1, "unchanged": 2}
    shown = call(shop, "show", path)
    assert (shown.id, shown.content, [each.standing for each in shown.versions].count(True)) == (first.id, content, 1)
    assert call(shop, "show", path, version=first.versions[0].hash).content == first.content
    shop.archive("v1.0", "01-billing")
    assert sync(shop) == {"moved": 2, "unchanged": 1}


def test_facts_end_when_they_leave_the_text(shop):
    assert {"decided", "delivered", "fixed_by"} <= {predicate for _, predicate, _ in triples(shop)}
    shop.phase("01-billing", "Invoices are kept for ninety days.")
    assert "thirty" not in str(triples(shop)) and "ninety" in str(triples(shop))
    assert "thirty" in str(triples(shop, history=True))


def test_keywords_are_stemmed_and_never_parsed(shop):
    assert "approval" in found(shop, "refunding")
    assert "approval" in found(shop, 'refund\'s 100% ? "{a,b}" \\ NULL')
    assert found(shop, "zeppelin") == ""
    call(shop, "repair")
    assert "approval" in found(shop, "refunding")


def test_odd_characters_do_not_stop_a_sync(shop):
    shop.finish("02-archive", "A zero\0 in front matter", "x" * 9000, "Größe 東京 🙂")
    assert sync(shop)["filed"] == 1
    assert "front matter" in found(shop, "zero") and "東京" in found(shop, "東京")


def test_a_wing_sees_no_other(shop, tmp_path):
    other = Checkout(tmp_path / "garden")
    other.phase("01-beds", "Tulips are planted in rows.")
    assert "Tulips" in found(other, "tulips refunds") and "Refunds" not in found(other, "tulips refunds")
    assert "Tulips" in found(shop, "tulips", all_wings=True)


def test_vectors_come_back_exactly(shop):
    vectors = {"a": [1, 0, 6e-8], "b": [0.6, -0.8, 0.333], "c": [-1, 0, 0]}
    packed = {name: np.array(each, dtype="<f2").tobytes() for name, each in vectors.items()}
    with shop.served() as palace:
        ledger = palace.opening.to_write().ledger
        shelf = ledger.vectors.of("tiny", 0)
        for _ in range(2):
            with ledger.transaction():
                shelf.add(packed.items())
        assert dict(shelf.get(packed)) == {name: vector for _, name, vector in shelf.after(0, 9)} == packed
        assert shelf.nearest(packed["a"], 2) == (["a", "b"] if ledger.database.searches_vectors else None)


def test_meaning_finds_what_shares_no_word(model, shop):
    assert "Refunds" in texts(call(shop, "search", "giving money back requires a boss to sign off"))[0]


def test_a_failed_write_leaves_nothing(shop):
    with shop.served() as palace:
        ledger = palace.opening.to_write().ledger

        def fail():
            with ledger.transaction():
                ledger.readings.forget_item("abc")
                raise KeyError

        with pytest.raises(KeyError):
            fail()
        assert ledger.readings.forgotten_items() == set()


def test_what_is_forgotten_stays_so(shop):
    note = call(shop, "save", "The quokka printer jams on Fridays.")
    assert call(shop, "save", "The quokka printer jams on Fridays.").outcome == "unchanged"
    for name in (note.id, ".planning/phases/02-archive/02-CONTEXT.md", call(shop, "search", "refunds").items[0].id):
        call(shop, "forget", name)
    sync(shop)
    assert found(shop, "quokka receipts refunds", history=True) == "" and OLD in found(shop, "thirty")
    with pytest.raises(NotFound):
        call(shop, "show", note.id)


def test_the_guard_refuses(shop):
    assert call(shop, "save", f"Connect with {SECRET}").outcome == "refused"
    assert found(shop, "connect") == ""


def test_a_verdict_and_its_undoing(shop):
    call(shop, "supersede", "1 D-01", "2 D-01")
    assert OLD not in found(shop, "thirty") and OLD in found(shop, "thirty", as_of=1)
    call(shop, "supersede", "1 D-01", "2 D-01", undo=True)
    assert OLD in found(shop, "thirty")


def test_a_pruning_and_its_undoing(shop):
    (shop.planning / "phases/01-billing/01-01-SUMMARY.md").unlink()
    assert call(shop, "prune").pruned == 1 and found(shop, "mailer") == ""
    call(shop, "prune", undo=True)
    assert "mailer" in found(shop, "mailer")


def test_a_claim_has_one_holder(shop):
    assert call(shop, "claim", "src/pay", agent="ada").granted
    assert [each.agent for each in call(shop, "claim", "src/pay/tax.py", agent="bo").conflicts] == ["ada"]
    assert [each.agent for each in call(shop, "register", "ada").sessions] == ["ada"]
    call(shop, "leave", "ada")
    assert call(shop, "claim", "src/pay/tax.py", agent="bo").granted


def test_a_handoff_is_accepted_once(shop):
    pushed = call(shop, "push_handoff", "Finish the mailer", agent="ada", blockers=["no stamps"])
    assert call(shop, "handoffs") == [pushed]
    assert call(shop, "move_handoff", pushed.id, "accept", agent="bo").recipient == "bo"
    with pytest.raises(Refused):
        call(shop, "move_handoff", pushed.id, "accept", agent="cy")


def test_the_diary(shop):
    assert call(shop, "curate", 1).diary.outcome == "filed"
    for text, phase in (("First try.", 2), ("Second try.", 2), ("A quiet day.", None)):
        call(shop, "write_diary", text, agent="ada", phase=phase)
    entries = [entry.text for entry in call(shop, "read_diary")]
    assert entries[:2] == ["A quiet day.", "Second try."] and "mailer" in entries[2] and len(entries) == 3


def test_a_hook_is_recorded(shop):
    assert shop.json("hook", "plan:pre")["recall"] == "ok"
    assert [run.point for run in call(shop, "status").runs] == ["plan:pre"]


def test_read_only_reads_and_writes_nothing(shop):
    shop.phase("03-late", "Parcels are weighed twice.")
    with shop.served(read_only=True) as palace:
        before = list(palace.export())
        assert OLD in palace.recall(topic="invoices").text
        assert palace.save("A note.").outcome == "refused"
        with pytest.raises(Refused):
            palace.claim("a", agent="ada")
        with pytest.raises(PalaceUnavailable):
            palace.opening.database.run("DELETE FROM facts")
        assert list(palace.export()) == before and "Parcels" not in "".join(before)


def test_a_newer_format_is_refused(shop, either):
    if "://" in either:
        postgres_kit.query(either, f"UPDATE format SET version = {FORMAT_VERSION + 1}")
    else:
        sql(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(PalaceUnavailable, match="newer format"):
        call(shop, "save", "A note.")
    assert call(shop, "recall", 2).status == "unavailable"


@pytest.mark.real
def test_briefs_and_hits_are_the_same_on_both(url, model, tmp_path):
    project = Checkout(invented.write_history(tmp_path / "long", 8))
    answers = []
    for place in (url, tmp_path / "palace"):
        invented.file_with_random_vectors(project.root, palace=place)
        with project.palace(palace=place) as palace:
            briefs = [palace.recall(phase, write=False) for phase in (3, 6, 8)]
            queries = [" ".join(item.text.split()[2:7]) for item in briefs[-1].items[:8]]
            hits = [[item.id for item in palace.search(query).items] for query in queries]
        assert all(brief.status == "ok" and brief.items for brief in briefs) and all(hits)
        answers.append(([brief.text for brief in briefs], hits))
    assert answers[0] == answers[1]
