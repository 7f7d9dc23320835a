"""Answering a sheet, and what a verdict changes."""

import json

import pytest
import review_kit
from kit import tree
from palace_kit import PASSWORD, SECRET, call, section
from review_kit import AMENDED, CARTS, INVOICES, LONGER, REDIS, REPLACED, RULINGS, TABLE, WHY_LONGER, pending, statuses

from phasemem.errors import Refused

globals().update(review_kit.FIXTURES)


def line_with(words, text):
    [line] = [line for line in text.split("\n") if words in line]
    return line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_verdicts_come_from_a_file_and_are_told_back(shop, encoding):
    (shop.root / "verdicts.json").write_text(json.dumps([REPLACED, AMENDED]), encoding)
    told = shop.run("review", "--phase", 5, "--apply", "verdicts.json").stdout.decode()
    assert told.startswith(f"Recorded 2 verdicts in {RULINGS}.") and "--undo" in told
    assert line_with(REDIS, told).startswith("Closed: ") and WHY_LONGER in line_with("Amended: ", told)
    assert statuses(shop) == ["superseded", "amended"]


def test_answering_twice_changes_no_byte(ruled):
    before = tree(ruled.root)
    reply = ruled.json("review", "--phase", 5, "--apply", "-", input=json.dumps([REPLACED, AMENDED]).encode())
    assert (reply["applied"], reply["path"], tree(ruled.root)) == (2, RULINGS, before)


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("2 D-01", "must be an object"),
        (REPLACED | {"verdict": "gone"}, "must be one of"),
        (REPLACED | {"verdict": "done"}, "put off"),
        (REPLACED | {"old": "2 D-09"}, "D-09"),
        (REPLACED | {"old": ""}, "no old"),
        (REPLACED | {"new": None}, "no new"),
        (REPLACED | {"new": ["5 D-01"]}, "one text"),
        (REPLACED | {"new": "2 D-01"}, "itself"),
        (REPLACED | {"why": "Because."}, "'why'"),
        (REPLACED | {"old": "5 D-01", "new": "2 D-01"}, "older"),
        (REPLACED | {"reason": "long " * 200}, "500 characters"),
        (REPLACED | {"reason": f"Use {SECRET}"}, "reason cannot be kept"),
        (AMENDED | {"verdict": "replaced"}, "same pair"),
    ],
)
def test_a_bad_verdict_is_named_in_one_line_and_nothing_is_changed(shop, entry, fault):
    before = tree(shop.root)
    done = shop.run("review", "--phase", 5, "--apply", "-", input=json.dumps([AMENDED, entry]).encode())
    [line] = done.stderr.decode().splitlines()
    assert done.returncode == 2 and "verdict 2: " in line and fault in line and PASSWORD not in line
    assert (tree(shop.root), statuses(shop), pending(shop)) == (before, ["standing"] * 2, ["05-store"])


@pytest.mark.parametrize("text", ["", "[{]", "{}", "null", "[" * 100_000, "[]" + " " * 1_000_000], ids=range(6))
def test_what_is_no_list_of_verdicts_is_refused(shop, text):
    done = shop.run("review", "--phase", 5, "--apply", "-", input=text.encode())
    assert (done.returncode, len(done.stderr.splitlines()), pending(shop)) == (2, 1, ["05-store"])


def test_a_read_only_palace_takes_no_verdict(shop):
    call(shop, "sync")
    with pytest.raises(Refused):
        call(shop, "apply_review", [REPLACED], 5, settings={"read_only": True})
    assert not (shop.root / RULINGS).exists()


def test_a_models_replacement_is_shown_with_the_old_decision_until_a_person_confirms_it(ruled):
    line = line_with(REDIS, call(ruled, "recall", 6).text)
    assert TABLE in line and "a model's ruling, unconfirmed" in line
    story = call(ruled, "supersede", "2 D-01", "5 D-01")
    assert (story.replaced_by[0].ruled_by, story.replaced_by[0].reason) == ("person", REPLACED["reason"])
    brief = call(ruled, "recall", 6).text
    assert REDIS not in section(brief, "Prior decisions") and "unconfirmed" not in brief


def test_a_model_does_not_overrule_a_person(shop):
    call(shop, "supersede", "2 D-01", "5 D-01", dismiss=True)
    applied = call(shop, "apply_review", [REPLACED, AMENDED], 5)
    assert (applied.applied, statuses(shop)) == (1, ["standing", "amended"])
    assert "a person has ruled" in applied.notes[0]


@pytest.mark.parametrize(
    "command", [["recall", "--phase", 6], ["search", "reminder for a cart's owner"], ["wake-up"], ["why", "2 D-02"]]
)
def test_an_amended_decision_is_shown_with_the_reason_and_the_new_words(ruled, command):
    after = ruled.run(*command).stdout.decode().partition(CARTS)[2][:500]
    assert LONGER in after and WHY_LONGER in after


def test_an_answer_rewrites_the_brief_that_the_planner_is_about_to_read(shop):
    brief = shop.root / call(shop, "recall", 5).path
    assert WHY_LONGER not in brief.read_text()
    call(shop, "apply_review", [AMENDED], 5)
    assert WHY_LONGER in brief.read_text()


def test_a_search_for_an_ended_decision_gives_its_successor_and_says_so(ruled):
    old_id = call(ruled, "why", "2 D-01").item.id
    [hit] = call(ruled, "search", "Redis", limit=1).items
    assert (TABLE in hit.text, hit.instead_of) == (True, old_id)
    told = ruled.run("search", "Redis", "--limit", 1).stdout.decode()
    assert TABLE in told and old_id in told and REDIS not in told


@pytest.mark.parametrize(
    ("words", "kinds"),
    [
        ("A job deletes abandoned carts after 30 days.", ["amended"]),
        ("A job deletes abandoned carts after 90 days.", []),
        ("The owner of an abandoned cart gets one reminder mail.", []),
        ("Abandoned carts are no longer deleted after 30 days.", []),
        ("Logs are rotated after 30 days.", []),
    ],
)
def test_the_plan_check_flags_only_the_outdated_part_of_an_amended_decision(ruled, words, kinds):
    ruled.plan("06-mail", "Send reminders.", body=words)
    findings = call(ruled, "check", 6)
    assert [finding.kind for finding in findings] == kinds
    assert all(LONGER in finding.message and WHY_LONGER in finding.message for finding in findings)


def test_a_decision_may_be_withdrawn_and_that_undone(ruled):
    story = ruled.json("supersede", "2 D-03", "--withdraw", "--reason", "The tax office numbers them.")
    assert story["status"] == "superseded"
    assert "The tax office numbers them." in ruled.run("why", "2 D-03").stdout.decode()
    brief = call(ruled, "recall", topic="numbering invoices").text
    assert INVOICES not in section(brief, "Prior decisions") and "Withdrawn" in line_with(INVOICES, brief)
    assert ruled.json("supersede", "2 D-03", "--undo")["status"] == "standing"


def test_a_ruling_needs_no_quotes_around_a_phase_and_its_label(shop):
    assert shop.json("supersede", "2", "D-01", "5", "D-01")["status"] == "superseded"
    assert shop.json("supersede", "2", "D-03", "--withdraw")["status"] == "superseded"
    refused = shop.run("supersede", "phase", "2", "D-02", "5", "D-02")
    assert refused.returncode == 2 and "in quotes" in refused.stderr.decode()


@pytest.mark.parametrize(
    ("verdict", "told", "status"), [("done", "Taken up: ", "superseded"), ("amended", "Amended: ", "amended")]
)
def test_an_idea_may_be_taken_up_whole_or_in_part(project, verdict, told, status):
    project.phase("02-jobs", REDIS, deferred=["Run jobs and mail from a Postgres table"], date="2026-02-01")
    project.phase("05-store", TABLE, date="2026-05-01")
    [idea] = [pair.old for pair in call(project, "review", 5).pairs if pair.old.kind == "deferred"]
    path = project.write("verdicts.json", json.dumps([{"old": idea.id, "new": "D-01", "verdict": verdict}]))
    assert told + idea.text in project.run("review", "--phase", "5", "--apply", str(path)).stdout.decode()
    assert statuses(project, idea.id) == [status]


def test_a_new_decision_may_be_named_by_its_path_and_line(shop):
    new = call(shop, "why", "5 D-01").item
    [change] = call(shop, "apply_review", [REPLACED | {"new": f"{new.source}:{new.line}"}], 5).changed
    assert change.new.id == new.id
