"""What a review sheet lists, and which work waits for one."""

import pytest
import review_kit
from gsd_kit import in_new_shell
from kit import context, tree
from palace_kit import call, section
from review_kit import AMENDED, CARTS, INVOICES, LONGER, REDIS, REPLACED, TABLE, olds, pending, statuses

from phasemem.text import quoting

globals().update(review_kit.FIXTURES)


def test_it_lists_what_a_phase_silently_reverses_beside_the_nearest_new_decision(shop):
    sheet = shop.json("review", "--phase", 5)
    nearest = {pair["old"]["text"]: pair["new"][0]["text"] for pair in sheet["pairs"]}
    assert dict(list(nearest.items())[:2]) == {
        f"**D-01:** {REDIS}": f"**D-01:** {TABLE}",
        f"**D-02:** {CARTS}": f"**D-02:** {LONGER}",
    }
    assert (sheet["phase"], sheet["left_out"]) == ("05-store", 0)
    for pair in sheet["pairs"]:
        [line] = [line for line in sheet["text"].split("\n") if line.startswith(f"- {pair['old']['id']} ")]
        assert f"[near {pair['new'][0]['id']}" in line
    assert CARTS in sheet["text"]


def test_drawing_it_closes_nothing_and_writes_nothing_in_the_project(shop):
    before = tree(shop.root)
    call(shop, "review", 5)
    assert (tree(shop.root), statuses(shop), pending(shop)) == (before, ["standing"] * 2, ["05-store"])


def test_its_own_command_answers_it_from_any_folder_and_quotes_stay_text(shop, tmp_path):
    command = call(shop, "review", 5).text.partition("```sh\n")[2].partition("```")[0]
    reason = "It's $(touch here) and `that`."
    verdicts = f'[{{"old": "2 D-01", "new": "D-01", "verdict": "amended", "reason": "{reason}"}}]'
    done = in_new_shell(command.replace("\n[]\n", f"\n{verdicts}\n"), tmp_path)
    assert done.returncode == 0, done.stderr
    assert call(shop, "why", "2 D-01").replaced_by[0].reason == reason
    assert not (tmp_path / "here").exists()


def test_earlier_decisions_stand_by_phase_under_their_own_headings_in_their_own_order(project):
    decisions = f"### Queue\n- **D-01:** {REDIS}\n### Carts\n- **D-02:** {CARTS}\n"
    project.write("phases/02-jobs/02-CONTEXT.md", f"<decisions>\n{decisions}</decisions>\n")
    project.phase("03-retry", "Failed background jobs run again from the queue table")
    project.phase("05-store", LONGER, TABLE)
    lines = call(project, "review", 5).text.partition("## Earlier")[2].partition("## How")[0].split("\n")
    assert [line.split()[2] if line[0] == "-" else line for line in lines if line] == [
        ": phase 02, jobs",
        *["### Queue", "D-01:", "### Carts", "D-02:"],
        *["## Earlier: phase 03, retry", "### Decisions", "D-01:"],
    ]


def test_it_keeps_to_its_budget_and_to_the_clause_that_matches(project):
    filler = "The screen shows a grey frame around each picture. " * 40
    project.phase(
        "02-jobs", *(f"{filler}Cart rule {n}: abandoned carts are deleted after {n} days." for n in range(40))
    )
    project.phase("05-store", LONGER)
    sheet = call(project, "review", 5, settings={"review_budget": 4000})
    assert len(sheet.text) <= 4000 and sheet.left_out > 0 and f"{sheet.left_out} less likely" in sheet.text
    assert sheet.text.count("abandoned carts are deleted after") == len(sheet.pairs) > 1


def test_copies_of_one_decision_are_listed_once_and_change_with_it(shop):
    shop.finish("02-jobs", "A job runner", decisions=[f"D-01: {REDIS}", CARTS], date="2026-02-02")
    text = call(shop, "review", 5).text
    assert text.count(CARTS) == text.count(REDIS) == 1
    call(shop, "apply_review", [REPLACED, AMENDED], 5)
    copies = {
        item.label: item
        for item in call(shop, "show", ".planning/phases/02-jobs/02-01-SUMMARY.md").items
        if item.kind == "decision"
    }
    assert copies["D-01"].valid_to and copies[""].amended_by and not copies[""].valid_to


def test_a_later_phase_is_no_earlier_decision(shop):
    shop.phase("07-kafka", "Background jobs run from Kafka topics", date="2026-07-01")
    assert "Kafka" not in call(shop, "review", 5).text


def test_a_quick_task_is_reviewed_against_decisions_patterns_and_ideas(project):
    project.phase("02-jobs", REDIS, deferred=["Replace the Redis queue for background jobs"], date="2026-02-01")
    project.finish("02-jobs", "A runner", patterns=["Each background job has its own Redis queue"], date="2026-02-02")
    folder = "quick/260301-abc-drop-redis"
    project.finish(folder, "Background jobs run inline, as the Redis queue crashed", date="2026-03-01")
    sheet = call(project, "review", f".planning/{folder}")
    assert {pair.old.kind for pair in sheet.pairs} == {"decision", "pattern", "deferred"}
    verdicts = [
        {"old": pair.old.id, "new": pair.new[0].id, "verdict": "done" if pair.old.kind == "deferred" else "replaced"}
        for pair in sheet.pairs
    ]
    assert (
        call(project, "apply_review", verdicts, f".planning/{folder}").path == f".planning/{folder}/MEMORY-RULINGS.md"
    )
    assert statuses(project, *(pair.old.id for pair in sheet.pairs)) == ["superseded"] * 3


def test_a_debug_fix_is_reviewed_and_its_rulings_stay_out_of_the_open_notes(shop):
    fix = "root_cause: The Redis queue lost background jobs\nfix: Background jobs run inline, not on a Redis queue\n"
    note = shop.write(
        "debug/lost-jobs.md", f"---\nstatus: resolved\ncreated: 2026-06-01\n---\n\n## Resolution\n\n{fix}"
    )
    assert "lost-jobs.md" in pending(shop)
    assert REDIS in olds(call(shop, "review", note))
    assert call(shop, "apply_review", [], note).path == ".planning/debug/resolved/MEMORY-RULINGS.md"
    assert pending(shop) == ["05-store"]


def test_execution_is_reviewed_against_its_own_phase_too(ruled):
    fixed = ("Table locks", "Background jobs locked the Postgres table", "Background jobs run from a file instead")
    ruled.finish("05-store", "A store", problems=[fixed], date="2026-05-02")
    sheet = call(ruled, "review", 5)
    assert olds(sheet)[0] == TABLE and "its own plan" in sheet.text


def test_an_answer_ends_the_wait_until_a_decision_is_added_or_reworded(shop):
    call(shop, "apply_review", [], 5)
    assert (pending(shop), call(shop, "review", 5).text) == ([], "")
    assert shop.run("review", "--phase", 5).stdout == b"Nothing to review in 05-store.\n"
    shop.phase("05-store", TABLE, LONGER, goal="Another goal.", date="2026-05-01")
    assert pending(shop) == []
    shop.phase("05-store", TABLE, LONGER, "Invoices are numbered at random, with gaps", date="2026-05-01")
    sheet = call(shop, "review", 5)
    assert (pending(shop), olds(sheet)[0]) == (["05-store"], INVOICES) and TABLE not in sheet.text


def test_an_empty_sheet_needs_no_answer(shop):
    shop.phase("06-logo", "The logo is teal", date="2026-06-01")
    before = tree(shop.root)
    assert (call(shop, "review", 6).pairs, pending(shop), tree(shop.root)) == ((), ["05-store"], before)


def test_the_backlog_is_newest_first_with_its_cost_and_status_tells_of_it(shop):
    shop.phase("06-mail", "Background jobs send the mail", date="2026-06-01")
    cost, *lines = shop.run("review", "--pending").stdout.decode().splitlines()
    assert [line.split()[0] for line in lines] == [".planning/phases/06-mail", ".planning/phases/05-store"]
    assert cost.startswith("2 ") and "tokens" in cost and cost.rstrip(".") in shop.run("status").stdout.decode()
    sheets = sum(len(call(shop, "review", number).text) for number in (5, 6))
    assert call(shop, "pending_reviews").tokens >= sheets / 4


@pytest.mark.parametrize("point", ["discuss:post", "plan:pre"])
def test_a_hook_prints_a_pending_sheet_unless_reviews_are_off(shop, point):
    def prints_it():
        done = shop.run("hook", point, "--phase", 5)
        assert done.returncode == 0
        return b"# Review: phase 05" in done.stdout

    assert prints_it()
    shop.configure(enabled=True, review_in_loop=False)
    assert not prints_it()
    shop.configure(enabled=True)
    call(shop, "apply_review", [], 5)
    assert not prints_it()


def test_the_curator_names_what_execution_left_to_review(ruled):
    ruled.finish("05-store", "A store", decisions=["Background jobs run from a file"], date="2026-05-02")
    assert b"To review:\n.planning/phases/05-store" in ruled.run("curate", "--phase", 5).stdout


def test_a_brief_names_the_unreviewed_phases_since_its_entries(shop):
    shop.write("phases/06-mail/06-CONTEXT.md", context(goal="Background jobs mail invoices.", date="2026-06-01"))
    assert "Unreviewed, so may have changed older entries: phase 05." in call(shop, "recall", 6).text
    call(shop, "apply_review", [], 5)
    brief = call(shop, "recall", 6).text
    assert "Unreviewed" not in brief and REDIS in section(brief, "Prior decisions")


def test_a_clause_that_is_the_opening_is_quoted_once(project):
    opening = (
        "Period colours are defined once as exported constants in the file of shared types (blue, orange and grey)"
    )
    project.phase("02-look", f"{opening}; the charts and the legends read them from there" + " and nowhere else" * 9)
    quoted = quoting.quote_against(call(project, "why", "2 D-01").item, "Period colours gain purple", 110)
    assert quoted == f"D-01: {opening}; …"


@pytest.mark.parametrize("typed", ["260301-abc", "quick 260301-abc"])
def test_a_quick_task_may_be_named_as_it_is_cited(project, typed):
    project.write("quick/260301-abc-drop-redis/SUMMARY.md", "---\nkey-decisions: [Jobs run inline]\n---\n")
    assert project.json("review", "--phase", typed) == project.json("review", "--phase", "260301-abc-drop-redis")
