"""MEMORY-RULINGS.md: what a clone learns from it, and what becomes of it in people's hands."""

import pytest
import review_kit
from kit import texts
from palace_kit import call, files_holding
from review_kit import CARTS, INVOICES, LONGER, REDIS, RULINGS, WHY_LONGER, pending, statuses

globals().update(review_kit.FIXTURES)

BOTH = ["superseded", "amended"]


@pytest.fixture
def empty(tmp_path):
    """The settings of someone whose palace knows nothing yet."""
    return {"palace": tmp_path / "empty"}


def edit(checkout, old, new):
    path = checkout.root / RULINGS
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def rows(checkout):
    return [line for line in (checkout.root / RULINGS).read_text().split("\n") if "“" in line]


def test_an_empty_palace_knows_all_that_it_says_after_archiving_and_renumbering(ruled, empty):
    for old, new in (("02-jobs", "01-jobs"), ("05-store", "04-store")):
        folder = (ruled.planning / "phases" / old).rename(ruled.planning / "phases" / new)
        (folder / f"{old[:2]}-CONTEXT.md").rename(folder / f"{new[:2]}-CONTEXT.md")
    ruled.archive("v1.0", "01-jobs", "04-store")
    assert statuses(ruled, "1 D-01", "1 D-02", **empty) == BOTH
    assert call(ruled, "why", "1 D-02", settings=empty).replaced_by[0].reason == WHY_LONGER
    assert pending(ruled, **empty) == ["06-mail"]


def test_it_follows_a_decision_to_another_label_and_through_a_light_rewording(ruled, empty):
    ruled.phase("02-jobs", INVOICES, f"{CARTS} a week before", REDIS, date="2026-02-01")
    assert statuses(ruled, "2 D-03", "2 D-02", "2 D-01", **empty) == [*BOTH, "standing"]


def test_an_undo_takes_the_line_out_and_leaves_the_rest(ruled, empty):
    edit(ruled, "# Memory rulings\n", "# Memory rulings\n\nAsk the platform team first.\n")
    call(ruled, "supersede", "2 D-01", "5 D-01", undo=True)
    assert len(rows(ruled)) == 1 and "platform team" in (ruled.root / RULINGS).read_text()
    assert statuses(ruled, **empty) == ["standing", "amended"]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("| replaced |", "| stands |", ["standing", "amended"]),
        ("| replaced |", "|**Amended**|", ["amended", "amended"]),
        ("“", '"', BOTH),
        ("\n", "\r\n", BOTH),
        (" | ", "   |\t", BOTH),
    ],
)
def test_a_person_may_edit_it(ruled, old, new, told):
    edit(ruled, old, new)
    assert statuses(ruled) == told
    assert call(ruled, "status").unread == []


def test_a_person_may_type_a_line(ruled):
    with (ruled.root / RULINGS).open("a") as file:
        file.write("amended | 2 D-03 | D-01 | person | Numbers come from the table.\n")
    assert statuses(ruled, "2 D-03") == ["amended"]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("| replaced |", "| replcaed |", "its verdict is not one of"),
        (f"jobs “D-01: {REDIS}”", "", "line 10"),
        ("| model | Redis", "| me | Redis", "under By"),
    ],
)
def test_a_line_that_cannot_be_read_costs_only_itself_and_status_names_it(ruled, old, new, fault):
    if not new:
        old = rows(ruled)[0].split(" | ")[1]
    edit(ruled, old, new)
    assert statuses(ruled) == ["standing", "amended"]
    [line] = [line for line in ruled.run("status").stdout.decode().split("\n") if RULINGS in line]
    assert fault in line


def test_in_a_merge_conflict_the_gentler_verdict_counts_and_status_names_it(ruled):
    ours = rows(ruled)[0]
    edit(ruled, ours, f"<<<<<<< HEAD\n{ours}\n=======\n{ours.replace('replaced', 'amended')}\n>>>>>>> theirs")
    assert statuses(ruled) == ["amended", "amended"]
    assert b"a merge conflict starts here" in ruled.run("status").stdout


def test_deleting_it_takes_its_verdicts_back(ruled):
    (ruled.root / RULINGS).unlink()
    assert (statuses(ruled), pending(ruled)) == (["standing"] * 2, ["06-mail", "05-store"])


def test_it_yields_no_items_and_no_search_hits(ruled):
    assert call(ruled, "show", RULINGS).items == ()
    assert all("RULINGS" not in hit.source for hit in call(ruled, "search", "Redis gives way", history=True).items)


def test_a_reason_stays_text(shop, empty):
    reason = "a | b, c_d_e ![d](e) <img src=f> \\ `g`"
    call(shop, "supersede", "2 D-02", "5 D-02", partial=True, reason=reason)
    assert call(shop, "why", "2 D-02", settings=empty).replaced_by[0].reason == reason
    assert "![d]" not in rows(shop)[0] and "<img" not in rows(shop)[0]


@pytest.mark.parametrize(("name", "word"), [("2 D-01", "zebrafish"), ("5 D-01", "quokka")])
def test_forgetting_either_end_reaches_its_quotation(project, name, word):
    project.phase("02-jobs", "Jobs run on zebrafish", CARTS, date="2026-02-01")
    project.phase("05-store", "Jobs run on quokka", LONGER, date="2026-05-01")
    call(project, "apply_review", [review_kit.REPLACED, review_kit.AMENDED], 5)
    call(project, "forget", call(project, "why", name).item.id)
    assert files_holding(word, project.root / RULINGS) == []
    assert word not in repr([call(project, "show", RULINGS), texts(call(project, "search", word, history=True))])
    assert statuses(project, "2 D-02") == ["amended"]
