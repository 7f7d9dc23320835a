"""The facts of a wing, their two times, their export, and the import of GSD's own graph."""

import json
import re
import sqlite3
from contextlib import closing

import networkx as nx
import pytest
from kit import summary
from palace_kit import SECRET, backdate, call, rows, section, sizes, sql, sync, triples

from phasemem.errors import NotFound, PhasememError, Refused, UsageError
from phasemem.ledger.database import FORMAT_VERSION, MIGRATIONS

LEARNINGS = """---
generated: 2026-02-09
---
# Phase 2 Learnings

## Decisions

### Keep one worker
It is enough.
**Source:** 02-01-PLAN.md

## Lessons

### Clocks drift
Compare with the server's time.
**Source:** 02-01-SUMMARY.md

## Patterns

### Idempotent jobs
Each job has a key.
**Source:** 02-02-SUMMARY.md

## Surprises

### Leap days
February broke the schedule.
**Source:** 02-UAT.md
"""
MODES = ["augment", "kg_backend", "replace"]


@pytest.fixture
def shop(project):
    ideas = ["Priority lanes — Phase 5", "Gift wrap — Phase 9", "Coupons, as in phase 7"]
    project.phase(
        "02-jobs", "Jobs run on Redis", "Avatars are cached", "Tax is flat", date="2026-02-01", deferred=ideas
    )
    trouble = ("Lost jobs", "Jobs vanished on restart", "Acknowledge late", "src/worker.py")
    done = summary("A job runner", problems=[trouble], files=["src/jobs.py"], date="2026-02-08")
    project.write("phases/02-jobs/02-01-SUMMARY.md", done.replace("---\n", "---\nrequirements: [JOB-01]\n", 1))
    project.write("phases/02-jobs/02-LEARNINGS.md", LEARNINGS)
    project.phase(
        "05-store",
        "Jobs move to Postgres. Supersedes phase 2 D-01.",
        "Thumbnails skip the cache. Amends phase 2 D-02.",
        "Totals follow phase 2 D-03.",
        date="2026-05-01",
    )
    project.finish("05-store", "A jobs table", requires=["02-jobs"], date="2026-05-08")
    return project


@pytest.mark.parametrize(
    ("subject", "predicate", "target", "since"),
    [
        ("05-store", "decided", "Jobs move to Postgres", "2026-05-01"),
        ("02-jobs", "delivered", "A job runner", "2026-02-08"),
        ("05-store", "requires", "02-jobs", "2026-05-08"),
        ("02-jobs", "touches", "src/jobs.py", "2026-02-08"),
        ("Jobs vanished", "touches", "src/worker.py", "2026-02-08"),
        ("02-jobs", "addresses", "JOB-01", "2026-02-08"),
        ("05-store D-03", "cites", "02-jobs D-03", "2026-05-01"),
        ("Jobs vanished", "fixed_by", "Acknowledge late", "2026-02-08"),
        ("Priority lanes", "deferred_to", "05-store", "2026-02-01"),
        ("Gift wrap", "deferred_to", "phase 9", "2026-02-01"),
        ("05-store D-02", "amends", "02-jobs D-02", "2026-05-01"),
        ("05-store D-01", "supersedes", "02-jobs D-01", "2026-05-01"),
    ],
)
def test_each_predicate(shop, subject, predicate, target, since):
    [fact] = [
        f for f in call(shop, "facts") if subject in f.subject and f.predicate == predicate and target in f.object
    ]
    assert (fact.valid_from, fact.valid_to) == (since, None)
    assert (shop.root / fact.source).is_file()


def test_a_phase_named_in_passing_is_not_where_an_idea_went(shop):
    assert len([each for each in triples(shop) if each[1] == "deferred_to"]) == 2


def test_learnings_become_typed_facts_with_their_source(shop):
    learned = [(f.predicate, f.provenance) for f in call(shop, "facts") if f.source.endswith("LEARNINGS.md")]
    assert learned == [
        ("decided", "02-01-PLAN.md"),
        ("learned", "02-01-SUMMARY.md"),
        ("established", "02-02-SUMMARY.md"),
        ("surprised_by", "02-UAT.md"),
    ]
    assert call(shop, "curate", 2).learnings == 4


@pytest.mark.parametrize(
    ("topic", "predicates"),
    [
        ("tax", ["decided"]),
        ("src/worker.py", ["touches"]),
        ("JOB-01", ["addresses"]),
        ("requires", ["requires"]),
        ("fixed_by", ["fixed_by"]),
        ("walrus", []),
        ("(*[", []),
    ],
)
def test_a_topic_narrows_the_facts(shop, topic, predicates):
    assert [predicate for _, predicate, _ in triples(shop, topic)] == predicates


def test_as_of_leaves_out_what_came_later_and_history_adds_what_ended(shop):
    assert {fact.phase for fact in call(shop, "facts", as_of=2)} == {"02-jobs"}
    assert {fact.valid_from for fact in call(shop, "facts", as_of="2026-02-07")} == {"2026-02-01"}
    [ended] = set(call(shop, "facts", history=True)) - set(call(shop, "facts"))
    assert ("Redis" in ended.object, ended.valid_to) == (True, "2026-05-01")


@pytest.mark.parametrize("option", ["as_of", "known_at"])
@pytest.mark.parametrize("value", ["", "yesterday", "2026-13-45", "2026-02-01Tnoon", "../..", "2026-03"])
def test_a_time_that_cannot_be_read_is_misuse(shop, option, value):
    with pytest.raises(UsageError):
        call(shop, "facts", **{option: value})


def test_known_at_answers_as_the_palace_would_have_then(project):
    project.phase("02-jobs", "Jobs run on Redis", "Jobs wait 30 seconds", date="2020-02-01")
    sync(project)
    backdate("2020-06-01T12:00:00Z")
    then = call(project, "facts")
    project.phase("02-jobs", "Jobs run on Redis", "Jobs wait 90 seconds", date="2020-02-01")
    project.phase("05-store", "Jobs move to Postgres. Supersedes phase 2 D-01.", date="2020-05-01")
    assert not set(then) & set(call(project, "facts"))
    for time in ("2020-06-01", "2020-06-01T12:00:00Z", "2020-06-01T14:00:00+02:00"):
        assert call(project, "facts", known_at=time) == then
    assert call(project, "facts", known_at="2020-06-01T11:59:59Z") == []


def test_an_edit_does_not_put_two_wordings_of_one_decision_on_one_day(project):
    for seconds in (30, 90):
        project.phase("02-jobs", f"Jobs wait {seconds} seconds", date="2020-02-01")
        sync(project)
    for as_of in (2, "2020-03-01", None):
        assert ["90" in target for _, _, target in triples(project, as_of=as_of)] == [True]
        assert ["90" in item.text for item in call(project, "search", "jobs wait", as_of=as_of).items] == [True]
    assert len(triples(project, history=True)) == 2


def test_an_edit_elsewhere_in_a_file_does_not_change_when_a_fact_was_learned(shop):
    sync(shop)
    backdate("2020-06-01T12:00:00Z")
    for path in shop.planning.rglob("*.md"):
        path.write_text(path.read_text() + "\n")
    assert {fact.learned_at for fact in call(shop, "facts")} == {"2020-06-01T12:00:00Z"}


def read_back(text, form):
    if form == "graphml":
        return nx.parse_graphml(text, force_multigraph=True)
    return nx.node_link_graph(json.loads(text), edges="edges")


@pytest.mark.parametrize("form", ["json", "graphml"])
def test_an_export_reads_back_with_every_fact(shop, form):
    shop.phase("06-odd", 'Use <b a="1"> & ]]> \x01\x1b and 队列', date="2026-06-01")
    graph = read_back(call(shop, "graph", format=form, history=True), form)
    edges = [(a, data["predicate"], b, data.get("valid_to")) for a, b, data in graph.edges(data=True)]
    facts = [(f.subject_id, f.predicate, f.object_id, f.valid_to) for f in call(shop, "facts", history=True)]
    assert sorted(each for each in edges if each[1] != "holds") == sorted(facts)
    assert {kind for _, kind in graph.nodes(data="kind")} == {"wing", "phase", "item", "text", "file", "requirement"}
    labels = "\n".join(label for _, label in graph.nodes(data="label"))
    assert '<b a="1"> & ]]>' in labels and "队列" in labels
    assert "Tax is flat" in labels


def test_a_short_item_is_labelled_by_its_words(project):
    project.phase("02-a-phase-with-a-very-long-name", "Use tea")
    project.phase("03-next", "As in phase 2 D-01")
    assert "Use tea" in call(project, "graph")


@pytest.mark.parametrize("form", ["json", "graphml"])
def test_an_empty_graph_exports(project, form):
    assert len(read_back(call(project, "graph", format=form), form)) == 0


def test_no_label_can_be_taken_for_mermaid_syntax(shop):
    shop.phase("06-odd", 'Say "] --> x; click n0 href `a` <script> %%{init}%% |#35;\n  end')
    first, *lines = call(shop, "graph", format="mermaid", history=True).splitlines()
    label = r'"(?:[^"<>`%|;#\[\]{}]|#\d+;)+"'
    assert first == "flowchart LR"
    assert [
        line for line in lines if not re.fullmatch(rf" +n\d+(?:\[{label}\]| -(?:\.-|-)>\|{label}\| n\d+)", line)
    ] == []
    assert sum("-.->" in line for line in lines) == 1
    assert any("script" in line for line in lines)


def test_with_mirror_kg_off_there_are_no_facts_but_a_dead_decision_stays_dead(shop):
    off = {"mirror_kg": False}
    assert call(shop, "facts", history=True, settings=off) == []
    assert call(shop, "why", "2 D-01", settings=off).status == "superseded"
    assert ("05-store D-01", "supersedes", "02-jobs D-01") in triples(shop)


def back_to_first_format():
    with closing(sqlite3.connect(":memory:")) as first:
        first.executescript(MIGRATIONS[0].read_text())
        known = {name for (name,) in first.execute("SELECT name FROM sqlite_master")}
    for kind, name in sql("SELECT type, name FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE 'words%'"):
        if name not in known:
            sql(f"DROP {kind} IF EXISTS {name}")
    sql("ALTER TABLE wings DROP COLUMN epoch")
    sql("PRAGMA user_version = 1")


def test_a_palace_of_the_first_format_is_upgraded_whole(shop):
    note = call(shop, "save", "Deploys freeze on Fridays", room="decisions")
    expected, held = triples(shop, history=True), sizes()
    back_to_first_format()
    sql("UPDATE readings SET reader = 1, outline = json_remove(outline, '$.changes')")
    sql("DELETE FROM facts WHERE predicate NOT IN ('decided', 'delivered', 'fixed_by')")
    assert (triples(shop, history=True), sizes()) == (expected, held)
    assert sql("PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert call(shop, "supersede", "2 D-03", note.id).status == "superseded"


def native(checkout, *edges):
    links = [dict(zip(("source", "relation", "target", "confidence"), edge, strict=False)) for edge in edges]
    checkout.write("graphs/graph.json", json.dumps({"nodes": [], "links": links}))


CALLS, READS = ("Mailer", "calls", "Postbox"), ("Mailer", "reads", "Letterhead", "INFERRED")


@pytest.fixture
def mapped(shop):
    shop.phase("06-mail", "The Mailer sends receipts", goal="Connect the Mailer to the Postbox.", date="2026-06-01")
    native(shop, CALLS, READS)
    return shop


def imported(checkout, **options):
    done = call(checkout, "import_graph", **options)
    return done.added, done.unchanged, done.ended


def test_an_import_previews_then_applies_then_changes_nothing(mapped):
    sync(mapped)
    before = rows()
    assert (imported(mapped), rows()) == ((2, 0, 0), before)
    assert imported(mapped, apply=True) == (2, 0, 0)
    after = rows()
    native(mapped, READS, CALLS, CALLS)
    assert (imported(mapped, apply=True), rows()) == ((0, 2, 0), after)
    edges = {(f.subject, f.predicate, f.object, f.provenance) for f in call(mapped, "facts") if f.subject == "Mailer"}
    assert edges == {(*CALLS, "extracted"), (*READS[:3], "inferred")}


def test_an_edge_that_left_the_graph_ends_and_may_come_back(mapped):
    imported(mapped, apply=True)
    native(mapped, CALLS, ("Mailer", "signs", "Seal"))
    assert imported(mapped, apply=True) == (1, 1, 1)
    assert READS[:3] in set(triples(mapped, history=True)) - set(triples(mapped))
    native(mapped, CALLS, READS)
    assert imported(mapped, apply=True) == (1, 1, 1)
    assert {each for each in triples(mapped) if each[0] == "Mailer"} == {CALLS, READS[:3]}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("deleted", [False, True])
def test_an_imported_edge_is_recalled_once_in_every_mode(mapped, mode, deleted):
    imported(mapped, apply=True)
    if deleted:
        (mapped.planning / "graphs" / "graph.json").unlink()
        call(mapped, "curate", 5)
    for question in ({"phase": 6}, {"topic": "Mailer"}):
        brief = call(mapped, "recall", settings={"memory_mode": mode}, **question).text
        assert section(brief, "Prior decisions").count("Mailer calls Postbox") == 1


def test_a_forgotten_edge_is_not_imported_again(mapped):
    imported(mapped, apply=True)
    call(mapped, "forget", call(mapped, "facts", "Letterhead")[0].item)
    assert imported(mapped, apply=True) == (0, 1, 0)


def test_a_forgotten_graph_can_be_imported_again(mapped):
    imported(mapped, apply=True)
    call(mapped, "forget", ".planning/graphs/graph.json")
    assert CALLS not in triples(mapped)
    assert imported(mapped, apply=True) == (2, 0, 0)
    assert CALLS in triples(mapped)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (None, NotFound),
        ("{}", NotFound),
        ("[1", PhasememError),
        (json.dumps({"edges": [{"source": "Billing", "target": SECRET}]}), Refused),
    ],
)
def test_a_graph_that_cannot_be_imported_is_named_and_nothing_is_written(project, content, error):
    if content:
        project.write("graphs/graph.json", content)
    with pytest.raises(error, match=r"graph\.json"):
        imported(project, apply=True)
    assert sizes()["drawers"] == 0
