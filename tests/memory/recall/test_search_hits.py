"""Which of several matching texts a search gives, and in what form."""

import pytest
from kit import texts

from phasemem.errors import UsageError
from phasemem.memory.recall.search.passages import Untagger

LOGS = "Audit logs are kept 30 days in the cold bucket"
DISCUSSION = """# Discussion log

## Session storage

| Option | Description | Selected |
|---|---|---|
| Redis | Session storage in a fast session store | |
| Signed cookies | Nothing to run | ✓ |

**User's choice:** Signed cookies
"""
RESEARCH = """# Research

## Common Pitfalls

### Pitfall 1: Rounding drift in totals
**What goes wrong:** Rounding each line makes totals drift.
**How to avoid:** Round totals once.
"""


@pytest.fixture
def palace(project):
    with project.palace() as opened:
        yield opened


def places(hits):
    return [(item.kind, item.source.rpartition("/")[2]) for item in hits.items]


def test_a_decision_is_given_once_and_from_where_it_was_made(project, palace):
    project.phase("01-a", f"{LOGS}, since the auditors visit monthly and ask for nothing older")
    project.finish("01-a", decisions=[LOGS])
    project.plan("01-a", "Build it.", body=f"<action>\nAdd a job. {LOGS}.\n</action>")
    project.write("STATE.md", f"# State\n\n## Decisions\n\n- [Phase 01]: {LOGS}\n- Carts expire hourly\n")
    project.write("PROJECT.md", f"# Shop\n\n## Key Decisions\n\n- {LOGS}\n")
    assert places(palace.search("audit logs cold bucket")) == [("decision", "01-CONTEXT.md")]


def test_a_passage_that_adds_what_was_asked_stays(project, palace):
    project.phase("01-a", LOGS)
    project.plan("01-a", "Build it.", body=f"{LOGS}. A cron job sweeps the bucket.")
    assert places(palace.search("cron bucket"))[0] == ("passage", "01-01-PLAN.md")


def test_a_passage_does_not_bring_back_an_ended_decision(project, palace):
    project.phase("01-a", LOGS)
    project.write("STATE.md", "# State\n\n- Keep audit logs 30 days in the cold bucket\n- Carts expire hourly\n")
    project.phase("02-b", "Nothing is archived any more. Supersedes Phase 1 D-01.", date="2026-04-01")

    hits = palace.search("cold bucket")
    assert [bool(item.instead_of) for item in hits.items] == [True]
    assert "Nothing is archived" in texts(hits)[0] and hits.hidden == 1
    (beside_it,) = texts(palace.search("carts expire"))
    assert "Carts expire hourly" in beside_it and "30 days" not in beside_it
    assert "30 days" in texts(palace.search("carts expire", history=True))[0]


def test_a_passage_has_no_tags_and_is_not_found_by_them(project, palace):
    body = '<task type="auto">\n<name>Warm the cache</name>\n<action>\nReturn a List<T> of zeppelins.</action>\n</task>'
    project.plan("01-a", "Build it.", body=body)
    assert texts(palace.search("zeppelin")) == ["Warm the cache\nReturn a List<T> of zeppelins."]
    assert texts(palace.search("action")) == []


@pytest.mark.parametrize(
    "code",
    [
        "Return Vec<name> or Map<string, number>",
        "Wrap it in `<task>` or `</action>`",
        "Run show <id> when a < b and c > d",
        "```html\n<name>\nAda</name>\n```",
    ],
)
def test_code_in_a_passage_keeps_its_angle_brackets(code):
    text = f"<name>Shop</name>\n{code}\n</action>"
    assert Untagger(text).stretch(0, len(text)) == f"Shop\n{code}"


def test_what_was_rejected_or_foreseen_comes_first_only_when_asked_for(project, palace):
    project.phase("01-a", "Session storage is signed cookies")
    project.write("phases/01-a/01-DISCUSSION-LOG.md", DISCUSSION)
    project.write("phases/01-a/01-RESEARCH.md", RESEARCH)
    project.finish("01-a", problems=[("Totals were a cent off", "Rounding made them drift.", "Use cents.")])
    firsts = {
        "session storage": "decision",
        "Did we consider Redis?": "rejected",
        "Which alternatives did we consider for session storage?": "rejected",
        "rounding drift totals": "problem",
        "pitfalls of rounding totals": "pitfall",
    }
    assert {query: palace.search(query).items[0].kind for query in firsts} == firsts


def test_a_reflection_on_a_phase_is_found(project, palace):
    project.phase("01-a", LOGS)
    palace.sync()
    palace.write_diary("Next time, seed the sandbox before the demo.", agent="reflection", phase=1)
    (hit,) = palace.search("seed the sandbox").items
    assert (hit.kind, hit.room, hit.phase) == ("note", "diary", "01-a")


def test_a_kind_is_chosen_before_the_ranking(project, palace):
    project.phase("01-a", *(f"Tax rule{n} applies" for n in range(250)), deferred=["Some day, show the tax apart"])
    project.plan("01-a", "Build it.", body="Look the tax up.")
    assert texts(palace.search("tax", kind="Deferred", limit=1)) == ["Some day, show the tax apart"]
    assert texts(palace.search("tax", kind="problem")) == []
    assert [item["text"] for item in project.json("search", "tax", "--kind", "passage")["items"]] == [
        "Look the tax up."
    ]


def test_an_unknown_kind_is_an_error_that_lists_the_kinds(palace):
    with pytest.raises(UsageError, match="decision, deferred"):
        palace.search("tax", kind="decisions")
