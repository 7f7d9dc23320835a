"""Which words close a decision, which amend it, and which do nothing; and what follows from each."""

import pytest
from kit import context, texts
from palace_kit import call, files_holding, found, ledger_file, section, sync, triples

from phasemem.errors import NotFound, Refused, UsageError

REDIS = "Jobs run on a Redis queue with one worker"
AVATARS = "Redis also caches avatars"
INVOICES = "Invoices are numbered without gaps"
POSTGRES = "Jobs move to a Postgres table"
KAFKA = "Jobs are published to Kafka topics"


@pytest.fixture
def shop(project):
    project.phase("02-jobs", REDIS, AVATARS, INVOICES, date="2026-02-01")
    return project


@pytest.fixture
def moved(shop):
    """Phase 5 has replaced the first decision of phase 2, and phase 6 is in hand."""
    shop.phase("03-cart", "Carts expire after a week", goal="Jobs empty old carts.", date="2026-03-01")
    shop.phase("05-store", f"{POSTGRES}; supersedes phase 2 D-01", date="2026-05-01")
    shop.phase("06-mail", "Receipts are mailed by jobs", goal="Run jobs from a queue with a worker.", date="2026-06-01")
    return shop


def fates(checkout):
    """What has become of each decision of a CONTEXT that does not simply stand, by `phase number and label`."""
    with checkout.palace() as palace:
        doubted = {pair.old.id for pair in palace.candidates()}
        shown = [palace.show(path) for path in sorted(checkout.planning.rglob("*CONTEXT.md"))]
    told = {}
    for item in (item for drawer in shown for item in drawer.items if item.kind == "decision"):
        fate = "closed" if item.valid_to else "amended" if item.amended_by else item.id in doubted and "candidate"
        told |= {f"{item.phase.split('-')[0].lstrip('0')} {item.label}": fate} if fate else {}
    return told


def raw(*lines, date="2026-05-01"):
    """A CONTEXT whose decisions are written out as given."""
    return (
        f"**Gathered:** {date}\n\n<decisions>\n## Implementation Decisions\n\n" + "\n".join(lines) + "\n</decisions>\n"
    )


def later(checkout, *lines):
    checkout.write("phases/05-store/05-CONTEXT.md", raw(*lines))


def ids(checkout, *names):
    return [call(checkout, "why", name).item.id for name in names]


@pytest.mark.parametrize(
    "words",
    [
        "Supersedes phase 2 D-01.",
        "**Supersedes Phase 02's D-01.**",
        "This overturns D-01 from Phase 2.",
        "This phase DELIBERATELY reverses phase 2's decision **D-01** (the `queue`) and relaxes JOB-01.",
        "It replaces D-01 (Phase 2).",
        "This supersedes the old D-01.",
        "Supersedes phase 2's original D-01.",
        "Supersedes 02-CONTEXT.md D-01.",
        "(supersedes `D-01` of phase 2)",
        "SUPERSEDES PHASE 2 D-01.",
        "Phase 2 D-01 is superseded.",
        "Phase 2 D-01 is hereby reversed.",
        "Phase 2 D-01 is superseded by this decision.",
        "We reversed phase 2 D-01.",
        "Polling is not needed, and this supersedes phase 2 D-01.",
        "No broker remains. Supersedes phase 2 D-01.",
        "Supersedes\n  phase 2 D-01.",
        "Revoga a D-01 da fase 2.",
        "取代阶段 2 的 D-01。",
    ],
)
def test_a_statement_that_names_one_decision_closes_it(shop, words):
    shop.phase("05-store", f"{POSTGRES}. {words}", date="2026-05-01")
    assert fates(shop) == {"2 D-01": "closed"}
    old = call(shop, "why", "2 D-01").item
    assert (old.valid_to, old.superseded_by) == ("2026-05-01", *ids(shop, "5 D-01"))


@pytest.mark.parametrize(
    "words",
    [
        "Supersedes the one-worker half of phase 2 D-01.",
        "Supersedes phase 2 D-01's single worker for the nightly case.",
        "Supersedes phase 2 D-01 for exports only.",
        "Supersedes phase 2 D-01, except for the worker count.",
        "Partially supersedes phase 2 D-01.",
        "Supersedes phase 2 D-01 in part.",
        "Supersedes phase 2 D-01; the rest of it still stands.",
        "This amends phase 2 D-01.",
        "Narrows phase 2 D-01.",
        "For exports only, this supersedes phase 2 D-01.",
        "Supersedes phase 2 D-01 (exports only).",
        "Phase 2 D-01 is superseded for exports.",
        "The worker clause of phase 2 D-01 is superseded.",
        "Phase 2 D-01 is superseded by phase 5 D-01 for exports.",
        "Temporarily overrides phase 2 D-01.",
    ],
)
def test_a_partial_statement_amends(shop, words):
    shop.phase("05-store", f"{POSTGRES}. {words}", date="2026-05-01")
    assert fates(shop) == {"2 D-01": "amended"}


@pytest.mark.parametrize(
    "words",
    [
        "This does not supersede phase 2 D-01.",
        "It never supersedes phase 2 D-01.",
        "Nothing here supersedes phase 2 D-01.",
        "Nothing in this phase supersedes phase 2 D-01.",
        "None of the new rules supersedes phase 2 D-01.",
        "It neither amends nor supersedes phase 2 D-01.",
        "This in no way supersedes phase 2 D-01.",
        "Phase 2 D-01 is not superseded.",
        "Phase 2 D-01 isn't reversed by this.",
        "Phase 2 D-01 has not yet been superseded.",
        "It is added without superseding phase 2 D-01.",
        "It extends rather than replaces phase 2 D-01.",
        "We do not think that this supersedes phase 2 D-01.",
        "Is phase 2 D-01 superseded?",
        "Open question: this supersedes phase 2 D-01?",
        "Ask whether this supersedes phase 2 D-01.",
        "If the trial works, this supersedes phase 2 D-01.",
        "This supersedes phase 2 D-01 if the trial works.",
        "This supersedes phase 2 D-01 once the trial is over.",
        "This probably supersedes phase 2 D-01.",
        "Phase 2 D-01 may be superseded later.",
        "Phase 2 D-01 will be superseded by a later phase.",
        "We considered reversing phase 2 D-01.",
        "Superseding phase 2 D-01 was rejected.",
        "Reversing phase 2 D-01 would cost a week.",
        'The linter looks for "supersedes phase 2 D-01" in prose.',
        "~~Supersedes phase 2 D-01.~~",
        "<!-- Supersedes phase 2 D-01. -->",
        "As in phase 2 D-01.",
        "Per phase 2 D-01, a newer upload supersedes the older one.",
        "A refund reverses the charge (phase 2 D-01).",
        "Supersedes phase 2 D-09.",
        "Supersedes phase 9 D-01.",
        "不会取代阶段 2 的 D-01。",
    ],
)
def test_a_negation_a_question_a_supposition_or_a_mention_changes_nothing(shop, words):
    shop.phase("05-store", f"Exports are written as parquet. {words}", date="2026-05-01")
    assert fates(shop) == {}


@pytest.mark.parametrize(
    "lines",
    [
        [f"- **D-01:** {POSTGRES}. This supersedes 2 Plan 05 queue layout."],
        [f"- **D-01:** Phase 2 Plan 03 put jobs on a Redis queue. Phase 5 reverts this: {POSTGRES}."],
        ["### A table replaces the Phase-2 queue fully", f"- **D-01:** {POSTGRES}."],
        [f"- **D-01:** {POSTGRES}. Reverses the deliberate V1 Redis queue worker contract."],
        [f"- **D-01:** {POSTGRES}. This replaces the previous Redis queue and its worker."],
        [f"- **D-01:** {POSTGRES}. This replaces the current Redis queue→worker behavior."],
        ["- **D-01:** The Redis queue worker is retired from running jobs."],
        ["- **D-01:** Jobs no longer run on a Redis queue."],
        [f"- **D-01:** {POSTGRES}. Supersedes BACKLOG #2's narrower Redis queue worker proposal."],
    ],
)
def test_a_change_that_names_no_decision_is_only_a_candidate(shop, lines):
    later(shop, *lines)
    assert fates(shop) == {"2 D-01": "candidate"}


@pytest.mark.parametrize(
    "words",
    ["Supersedes JOB-01's documented default.", "Supersedes JOB-01's stated order.", "This amends JOB-01's wording."],
)
def test_a_change_of_a_requirement_makes_a_candidate_of_the_decision_that_met_it(project, words):
    project.phase("02-jobs", f"{REDIS} (JOB-01)", AVATARS)
    project.phase("05-store", f"{POSTGRES}. {words}")
    assert fates(project) == {"2 D-01": "candidate"}


def test_an_implicit_change_in_chinese_is_a_candidate(project):
    project.phase("02-jobs", "所有任务都放在同一个队列里", "头像使用缓存")
    project.phase("05-store", "任务不再都放在同一个队列里")
    assert fates(project) == {"2 D-01": "candidate"}


@pytest.mark.parametrize(
    ("old", "new", "fate"),
    [
        (f"- **D-01:** [SUPERSEDED by D-02] ~~{REDIS}~~", "", "closed"),
        (f"- **D-01 [SUPERSEDED by D-02]:** {REDIS}", "", "closed"),
        (f"- ~~**D-01:** {REDIS}~~ Superseded by D-02.", "", "closed"),
        (f"- **D-01:** {REDIS} (replaced by D-02)", "", "closed"),
        (f"- **D-01:** {REDIS}\n  - Update: superseded by D-02", "", "closed"),
        (f"- **D-01:** {REDIS}", "Supersedes D-01.", "closed"),
        (f"- **D-01:** {REDIS}", "D-01 is superseded by D-02.", "closed"),
        (f"- **D-01:** [SUPERSEDED as PRIMARY by D-02; retained as FALLBACK] {REDIS}", "", "amended"),
        (f"- **D-01:** {REDIS}", "Supersedes D-01's one-worker rule for the nightly case.", "amended"),
        (f"- **D-01:** {REDIS} (amended by D-02)", "", "amended"),
        (f"- **D-01 [SUPERSEDED by D-02]:** {REDIS}, which is still true for mail", "Supersedes D-01.", "amended"),
    ],
)
def test_within_one_file(project, old, new, fate):
    later(project, old, f"- **D-02:** {POSTGRES}. {new}")
    assert fates(project) == {"5 D-01": fate}
    assert [each.new.label for each in call(project, "why", "5 D-01").replaced_by] == ["D-02"]


@pytest.mark.parametrize(
    ("words", "fate"), [("(D-01 revised: one worker)", {}), ("D-01 is revised.", {"5 D-01": "amended"})]
)
def test_a_decision_that_is_only_called_revised_is_not_amended(project, words, fate):
    later(project, f"- **D-01:** {REDIS}", f"- **D-02:** {POSTGRES}. {words}")
    assert fates(project) == fate


def test_an_id_that_holds_its_phase_needs_no_other(project):
    project.write("phases/02.1-jobs/02.1-CONTEXT.md", raw(f"- **D-2.1-01:** {REDIS}", f"- **D-2.1-02:** {AVATARS}"))
    later(
        project,
        f"- **D-5-01:** {POSTGRES}. Supersedes the worker half of D-2.1-01.",
        "- **D-5-02:** Reverses D-2.1-02.",
    )
    assert fates(project) == {"2.1 D-2.1-01": "amended", "2.1 D-2.1-02": "closed"}


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (f"- **D-01:** ~~{REDIS}~~", {"5 D-01": "closed"}),
        (f"- ~~**D-01:** {REDIS}~~", {"5 D-01": "closed"}),
        (f"- **D-01:** [WITHDRAWN] {REDIS}", {"5 D-01": "closed"}),
        ("- **D-01:** Carts expire after ~~30~~ 90 days", {}),
        ("- **D-01:** A draft invoice is superseded by the final one", {}),
        ("- **D-01:** An order has three states: open, paid, superseded", {}),
        ("- **D-01:** An order is shown with its state (SUPERSEDED) in grey", {}),
    ],
)
def test_a_decision_may_be_withdrawn_with_nothing_in_its_place(project, line, told):
    later(project, line, f"- **D-02:** {AVATARS}")
    assert fates(project) == told


@pytest.mark.parametrize(
    ("mark", "successor"),
    [("**Superseded by Phase 5 D-01.**", "decision"), ("[Reversed in Phase 5]", "goal")],
)
def test_a_mark_added_later_to_the_old_file(shop, mark, successor):
    shop.phase("05-store", POSTGRES, date="2026-05-01")
    sync(shop)
    shop.phase("02-jobs", f"{REDIS}. {mark}", AVATARS, INVOICES, date="2026-02-01")
    story = call(shop, "why", "2 D-01")
    assert (story.status, story.item.valid_to) == ("superseded", "2026-05-01")
    assert [(each.new.phase, each.new.kind) for each in story.replaced_by] == [("05-store", successor)]
    assert REDIS in found(shop, "jobs", as_of=3)
    assert REDIS not in found(shop, "jobs")


@pytest.mark.parametrize(
    ("named", "closed"),
    [
        ("D-01/D-02/03", [1, 2, 3]),
        ("D-01..D-03", [1, 2, 3]),
        ("D-01 through D-03", [1, 2, 3]),
        ("D-01 and D-03", [1, 3]),
        ("D-01, D-02, and D-03", [1, 2, 3]),
        ("D-01 (the queue) and D-03 (the numbers)", [1, 3]),
        ("D-01–D-03", [1, 2, 3]),
        ("D-01..03", [1, 2, 3]),
        ("D-01; D-02 stays", [1]),
        ("D-01; D-02 still stands", [1]),
    ],
)
def test_lists_and_ranges_of_ids(shop, named, closed):
    later(shop, f"- **D-07:** {POSTGRES}. Supersedes Phase 2 {named}.")
    assert fates(shop) == {f"2 D-0{n}": "closed" for n in closed}


@pytest.mark.parametrize(
    "named",
    ["D-01 but not D-02", "D-01, and D-02 is unchanged", "D-01, D-02 still stands", "D-01..D-03 (the queue)"],
)
def test_a_list_of_which_only_a_part_may_be_meant_closes_nothing(shop, named):
    later(shop, f"- **D-07:** {POSTGRES}. Supersedes Phase 2 {named}.")
    told = fates(shop)
    assert "2 D-01" in told and set(told.values()) == {"candidate"}


@pytest.mark.parametrize(
    "line",
    [
        "- `.planning/phases/02-jobs/02-CONTEXT.md` — caching (D-02). Phase 5 supersedes D-01 (the queue).",
        "- Phase 2 CONTEXT: D-01, D-02 and D-03; this phase supersedes D-01.",
    ],
)
def test_a_list_of_references_closes_neither_the_phases_own_decision_nor_the_rest_of_the_list(shop, line):
    shop.write(
        "phases/05-store/05-CONTEXT.md", f"{context(POSTGRES, KAFKA)}<canonical_refs>\n{line}\n</canonical_refs>\n"
    )
    told = fates(shop)
    assert told["2 D-01"] == "candidate" and set(told.values()) == {"candidate"}
    assert call(shop, "review", 5).pairs[0].old.text.endswith(REDIS)


@pytest.mark.parametrize(("words", "told"), [(POSTGRES + ", not a Redis queue", {"2 D-01": "candidate"}), ("Tea", {})])
def test_a_bare_id_that_several_phases_have_closes_nothing(shop, words, told):
    shop.phase("03-cart", "Carts expire after a week")
    later(shop, f"- **D-07:** {words}. This supersedes the old D-01.")
    assert fates(shop) == told


def test_a_repeated_phase_number_means_the_nearest_earlier_phase(shop):
    shop.archive("v1.0", "02-jobs")
    shop.phase("02-cart", "Carts expire after a week", date="2026-04-01")
    shop.phase("03-keep", "Carts are kept for ever. Supersedes phase 2 D-01.", date="2026-05-01")
    assert [call(shop, "why", f"{folder} D-01").status for folder in ("02-jobs", "02-cart")] == [
        "standing",
        "superseded",
    ]


def test_a_plan_a_deferred_idea_or_a_code_example_closes_nothing(shop):
    said = "Supersedes phase 2 D-01."
    shop.write(
        "phases/05-store/05-CONTEXT.md", context(POSTGRES, deferred=[f"Kafka. {said}"]) + f"\n```\n{said}\n```\n"
    )
    shop.plan("05-store", f"Move the jobs. {said}")
    assert fates(shop) == {}


@pytest.mark.parametrize(
    "words",
    [
        "The tests for phase 2 D-01 are superseded.",
        "The flag from phase 2 D-01 is retired.",
        "Reverses the Phase-2 D-01 queueing behavior.",
        "Phase 2 D-01 is superseded if the trial works.",
        "Price overrides follow phase 2 D-01.",
    ],
)
def test_a_statement_whose_target_or_extent_is_open_is_only_a_candidate(shop, words):
    shop.phase("05-store", f"{POSTGRES}. {words}")
    assert fates(shop) == {"2 D-01": "candidate"}


@pytest.mark.parametrize("old", ["phase 2 D-01", "D-01"])
def test_a_summary_that_repeats_a_reversal_adds_none(shop, old):
    shop.phase("05-store", f"{POSTGRES}. Supersedes {old}.")
    shop.finish("05-store", "A table", decisions=[f"D-01: {POSTGRES}; supersedes {old}", "Vacuum nightly"])
    assert fates(shop) == {"2 D-01": "closed"}
    assert [each.new.id for each in call(shop, "why", "2 D-01").replaced_by] == ids(shop, "5 D-01")


def test_a_summary_that_says_it_twice_makes_one_reversal(shop):
    shop.finish("05-store", "A table", decisions=[f"{each}; supersedes phase 2 D-01" for each in (POSTGRES, "A table")])
    assert len(call(shop, "why", "2 D-01").replaced_by) == 1


def test_a_summary_or_a_saved_note_may_supersede(shop):
    shop.finish("03-cart", "A cart", decisions=["Avatars are served from disk; supersedes phase 2 D-02"])
    note = call(shop, "save", f"{POSTGRES}. Supersedes phase 2 D-01.", room="decisions")
    assert fates(shop) == {"2 D-01": "closed", "2 D-02": "closed"}
    assert call(shop, "why", "2 D-01").item.superseded_by == note.id
    call(shop, "forget", note.id)
    assert fates(shop) == {"2 D-02": "closed"}


@pytest.mark.parametrize(
    ("as_of", "standing"),
    [
        *[(None, [POSTGRES]), (5, [POSTGRES]), ("05-store", [POSTGRES]), ("2026-05-01", [POSTGRES])],
        *[(2, [REDIS]), (3, [REDIS]), (4, [REDIS]), ("2026-04-30", [REDIS]), ("2026-02-01", [REDIS])],
        *[(1, []), ("2026-01-31", [])],
    ],
)
def test_exactly_one_of_the_two_stands_at_any_time(moved, as_of, standing):
    decided = "\n".join(
        target for _, predicate, target in triples(moved, "jobs", as_of=as_of) if predicate == "decided"
    )
    for answer in (found(moved, "jobs", as_of=as_of), decided):
        assert [words for words in (REDIS, POSTGRES) if words in answer] == standing
    assert (AVATARS in found(moved, "avatars", as_of=as_of)) == bool(standing)


def test_history_shows_the_closed_decision_as_closed(moved):
    [old] = [item for item in call(moved, "search", "Redis queue", history=True).items if REDIS in item.text]
    assert (old.valid_from, old.valid_to, old.superseded_by) == ("2026-02-01", "2026-05-01", *ids(moved, "5 D-01"))


def test_editing_the_statement_away_reopens_and_putting_it_back_closes(moved):
    for words, told in [("; supersedes phase 2 D-01", {"2 D-01": "closed"}), ("", {})] * 2:
        moved.phase("05-store", POSTGRES + words, date="2026-05-01")
        assert fates(moved) == told


def test_rewording_or_archiving_the_old_decision_does_not_revive_it(moved):
    sync(moved)
    moved.phase("02-jobs", f"{REDIS} each", AVATARS, date="2026-02-01")
    sync(moved)
    moved.archive("v1.0", "02-jobs")
    assert fates(moved) == {"2 D-01": "closed"}
    for as_of in (None, 5, "2026-05-01"):
        assert REDIS not in found(moved, "Redis queue", as_of=as_of)


def test_a_chain(moved):
    moved.phase("06-mail", f"{KAFKA}. Supersedes phase 5 D-01.", date="2026-06-01")
    moved.phase("07-retry", "Jobs are retried", goal="Retry the jobs of the Redis queue.", date="2026-07-01")
    for name in ("2 D-01", "5 D-01", "6 D-01"):
        assert [item.phase for item in call(moved, "why", name).chain] == ["02-jobs", "05-store", "06-mail"]
    changed = section(call(moved, "recall", 7).text, "Changed since").split("\n")
    assert changed and all(line.startswith(f"- Now: D-01: {KAFKA}") for line in changed)


def test_two_decisions_that_each_claim_to_replace_the_other_leave_the_later_standing(project):
    project.phase("05-store", f"{REDIS}. Supersedes D-02.", f"{POSTGRES}. Supersedes D-01.")
    assert fates(project) == {"5 D-01": "closed"}


@pytest.mark.parametrize("mode", ["augment", "kg_backend", "replace"])
@pytest.mark.parametrize("echo", [REDIS, f"D-01: {REDIS}", f"{REDIS}, as agreed"])
def test_no_route_offers_a_closed_decision_or_its_echo_as_standing(moved, mode, echo):
    moved.finish("02-jobs", "A job runner", decisions=[echo], date="2026-02-02")
    moved.write("STATE.md", f"Phase: 6\n\n## Decisions\n\n- [Phase 02]: {echo}\n")
    moved.write("ROADMAP.md", "- [x] **Phase 2: Jobs** - Run jobs\n")
    with moved.palace(memory_mode=mode) as palace:
        answers = {
            "phase": section(palace.recall(6).text, "Prior decisions"),
            "topic": section(palace.recall(topic="jobs on a Redis queue").text, "Prior decisions"),
            "search": "\n".join(texts(palace.search("jobs on a Redis queue"))),
            "all wings": "\n".join(texts(palace.search("jobs on a Redis queue", all_wings=True))),
            "wake-up": palace.wake_up().text,
            "facts": repr(palace.facts()),
            "graph": palace.graph(),
        }
    assert [route for route, text in answers.items() if REDIS in text or POSTGRES not in text] == []


def test_a_decision_carried_forward_ends_with_its_original(moved):
    moved.write("phases/03-cart/03-CONTEXT.md", raw("### Carried forward from Phase 2", f"- **D-01:** {REDIS}"))
    assert REDIS not in found(moved, "Redis queue")


def test_a_summary_decision_that_only_shares_the_id_or_some_words_stays(moved):
    own = ["D-01: Failed jobs are kept for a month", "Jobs on the mail queue are retried by a second worker"]
    moved.finish("02-jobs", "A job runner", decisions=own)
    assert all(words in found(moved, "jobs") for words in own)


def test_the_brief_tells_of_a_reversal_as_it_looked_from_each_phase(moved):
    moved.phase("05-store", f"{POSTGRES}; supersedes phase 2 D-01", goal="Move the jobs.", date="2026-05-01")
    before, during, after = (call(moved, "recall", number).text for number in (3, 5, 6))
    assert REDIS in section(before, "Prior decisions")
    assert "Postgres" not in before and "Changed since" not in before
    assert f"reversed by this phase's D-01: D-01: {REDIS}" in section(during, "Changed since")
    assert during.count(REDIS) == after.count(REDIS) == 1
    new, _, old = section(after, "Changed since").partition("Superseded:")
    assert POSTGRES in new and REDIS in old


def test_an_amended_decision_stands_and_is_shown_with_its_amendment(moved):
    moved.phase("05-store", "Exports get their own process. Amends phase 2 D-01.", date="2026-05-01")
    for text in (call(moved, "recall", 6).text, call(moved, "wake_up").text):
        [line] = [line for line in text.split("\n") if REDIS in line]
        assert "Amended by: D-01: Exports get their own process" in line
    assert "(amended by this phase's D-01)" in call(moved, "recall", 5).text


@pytest.fixture
def doubtful(moved):
    moved.phase("05-store", f"{POSTGRES}. This replaces the previous Redis queue and its worker.", date="2026-05-01")
    return moved


def test_a_candidate_stands_and_goes_on_the_sheet_and_not_into_a_brief(doubtful):
    brief = call(doubtful, "recall", 6).text
    assert REDIS in section(brief, "Prior decisions") and "Changed since" not in brief
    assert REDIS in found(doubtful, "Redis queue")
    assert REDIS in section(
        call(doubtful, "review", 5).text, "Earlier, and perhaps meant where the new work speaks of a change"
    )


@pytest.mark.parametrize(
    ("ruling", "told"),
    [({}, {"2 D-01": "closed"}), ({"partial": True}, {"2 D-01": "amended"}), ({"dismiss": True}, {})],
)
def test_a_ruling_settles_a_candidate_and_can_be_undone(doubtful, ruling, told):
    for _ in range(2):
        call(doubtful, "supersede", "2 D-01", "5 D-01", **ruling)
        assert fates(doubtful) == told
    call(doubtful, "supersede", "2 D-01", "5 D-01", undo=True)
    assert fates(doubtful) == {"2 D-01": "candidate"}
    with pytest.raises(NotFound, match="nothing to undo"):
        call(doubtful, "supersede", "2 D-01", "5 D-01", undo=True)


def test_undo_overrules_a_statement_and_a_second_undo_restores_it(moved):
    statuses = [call(moved, "supersede", "2 D-01", "5 D-01", undo=True).status for _ in range(2)]
    assert statuses == ["standing", "superseded"]


def test_confirming_what_is_stated_keeps_the_statement_and_undo_still_reopens(moved):
    story = call(moved, "supersede", "2 D-01", "5 D-01")
    assert story.replaced_by[0].statement
    assert call(moved, "supersede", "2 D-01", "5 D-01", undo=True).status == "standing"


def test_a_ruling_outlasts_rewording_and_archiving(doubtful):
    call(doubtful, "supersede", "2 D-01", "5 D-01")
    doubtful.phase("02-jobs", f"{REDIS} each", AVATARS, date="2026-02-01")
    doubtful.archive("v1.0", "02-jobs")
    assert fates(doubtful) == {"2 D-01": "closed"}


def test_a_ruling_does_not_pass_to_another_decision_that_takes_the_label(doubtful):
    call(doubtful, "supersede", "2 D-01", "5 D-01")
    doubtful.phase("02-jobs", AVATARS, INVOICES, date="2026-02-01")
    assert fates(doubtful) == {}


def test_a_ruling_follows_a_decision_that_is_renumbered(doubtful):
    call(doubtful, "supersede", "2 D-01", "5 D-01")
    doubtful.phase("02-jobs", AVATARS, REDIS, date="2026-02-01")
    assert fates(doubtful) == {"2 D-02": "closed"}


def test_rulings_that_make_no_sense_are_turned_down(moved):
    drawer = call(moved, "why", "2 D-01").item.drawer
    for old, new, error in [
        ("2 D-01", "2 D-01", UsageError),
        ("5 D-01", "2 D-01", Refused),
        ("2 D-09", "5 D-01", NotFound),
        ("D-01", "5 D-01", NotFound),
        (drawer, "5 D-01", UsageError),
    ]:
        with pytest.raises(error):
            call(moved, "supersede", old, new)
    with pytest.raises(Refused):
        call(moved, "supersede", "2 D-02", "5 D-01", settings={"read_only": True})
    assert fates(moved) == {"2 D-01": "closed"}


def test_a_ruling_with_its_ends_swapped_is_refused(doubtful):
    with pytest.raises(Refused, match="older"):
        call(doubtful, "supersede", "5 D-01", "2 D-01")


def test_why_tells_the_source_the_successor_and_who_cited_it(moved):
    citing = moved.plan("03-cart", "Empty old carts.", body="Use the queue, per phase 2 D-01.")
    old, new = (call(moved, "why", name) for name in ("2 D-01", "5 D-01"))
    assert (old.status, old.item.source) == ("superseded", ".planning/phases/02-jobs/02-CONTEXT.md")
    assert (new.status, new.replaces, old.replaces) == ("standing", old.replaced_by, ())
    assert "supersedes phase 2 D-01" in old.replaced_by[0].statement.text
    assert citing in [each.source for each in old.cited_by]
    assert call(moved, "why", f"[{old.item.citation}]") == old


def test_why_knows_a_decision_that_was_edited_away(shop):
    [name] = ids(shop, "2 D-03")
    shop.phase("02-jobs", REDIS, AVATARS)
    assert call(shop, "why", name).status == "retired"


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize(("name", "word"), [("2 D-01", "zebrafish"), ("5 D-01", "quokka")])
def test_forgetting_either_end_leaves_none_of_its_words(project, name, word, ruled):
    project.phase("02-jobs", "Jobs run on zebrafish", date="2026-02-01")
    project.phase("05-store", f"Jobs run on quokka.{'' if ruled else ' Supersedes phase 2 D-01.'}", date="2026-05-01")
    project.phase("06-mail", "Jobs send mail", goal="Run jobs.", date="2026-06-01")
    if ruled:
        call(project, "supersede", "2 D-01", "5 D-01")
    for number in (2, 5):
        call(project, "curate", number)
    briefs = [project.root / call(project, "recall", number).path for number in (5, 6)]
    assert files_holding(word, briefs[1], ledger_file().parent)[:1] == ["MEMORY-RECALL.md"]
    call(project, "forget", call(project, "why", name).item.drawer)
    assert files_holding(word, *briefs, ledger_file().parent) == []


@pytest.mark.parametrize(("name", "words"), [("2 D-01", REDIS), ("5 D-01", POSTGRES)])
def test_forgetting_one_item_of_a_reversal_takes_it_from_every_answer(moved, name, words):
    call(moved, "curate", 5)
    call(moved, "forget", *ids(moved, name))
    with moved.palace() as palace:
        answers = [palace.recall(6), palace.facts(history=True), palace.read_diary(), palace.candidates()]
        assert words not in repr([*answers, palace.search("jobs", history=True)])


def test_a_summary_that_supersedes_a_thing_built_for_a_decision_closes_nothing(project):
    project.phase("01-labels", "Parcel labels are printed at the depot")
    project.finish("02-kiosks", "Kiosk printing", decisions=["Kiosks print too. This supersedes the D-01 depot stub."])
    with project.palace() as palace:
        assert palace.why("1 D-01").status == "standing"


@pytest.mark.parametrize("opening", ["---\n", "--- \n", "---\t\n", "# Summary of plan 1\n\n---\n", "\n\n---\n"])
def test_a_reversal_in_a_summarys_front_matter_counts_however_that_opens(project, opening):
    project.phase("01-jobs", "Jobs run on a Redis queue")
    front = 'phase: 02-store\nkey-decisions:\n  - "Jobs move to a table. Supersedes phase 1 D-01."\n'
    project.write("phases/02-store/02-01-SUMMARY.md", f"{opening}{front}---\n\nDone.\n")
    assert call(project, "why", "1 D-01").status == "superseded"


def test_as_of_a_phase_whose_folder_is_gone_has_nothing_from_later_ones(project):
    project.phase("02-jobs", "Jobs run nightly", date="2026-01-01")
    project.phase("08-more", "Jobs run hourly too", date="2026-02-01")
    project.archive("v1.0", "02-jobs", "08-more")
    project.phase("09-live", "Jobs are logged", date="2026-03-01")
    counts = {phase: len(call(project, "search", "jobs", kind="decision", as_of=phase).items) for phase in (1, 5, 12)}
    assert counts == {1: 0, 5: 1, 12: 3}


def test_a_decision_of_the_project_ends_when_its_successor_begins(project):
    project.write("PROJECT.md", "## Key Decisions\n| Decision | Rationale |\n|-|-|\n| One shared table | Simple |\n")
    project.phase("02-split", "Each user has a table", date="2026-02-01")
    project.phase("03-other", "Mail is plain", date="2026-05-01")
    [old] = call(project, "search", "one shared table", limit=1).items
    assert call(project, "supersede", old.id, "2 D-01").item.valid_to == "2026-02-01"


def test_a_decision_of_the_project_that_is_to_be_revisited_says_so(project):
    rows = "| Maps use tiles | Light | ⚠️ Revisit: too slow |\n| Maps are cached | Fast | ✓ Good |\n"
    project.write("PROJECT.md", f"## Key Decisions\n| Decision | Rationale | Outcome |\n|-|-|-|\n{rows}")
    brief = call(project, "recall", topic="maps")
    assert "Light. Outcome: ⚠️ Revisit: too slow" in brief.text
    assert "Maps are cached" in brief.text and "Good" not in brief.text
    doubted = next(item for item in brief.items if "tiles" in item.text)
    assert "Revisit: too slow" in project.run("why", doubted.id).stdout.decode()
