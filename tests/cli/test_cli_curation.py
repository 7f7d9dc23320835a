"""The commands of the graph and the curator, as processes."""

import json

import pytest
from palace_kit import sync


@pytest.fixture
def shop(project):
    project.phase("02-jobs", "Jobs run on Redis", "Avatars are cached on disk", date="2026-02-01")
    project.phase(
        "05-store", "Jobs move to Postgres. Supersedes phase 2 D-01.", "Avatars are no longer cached", date="2026-05-01"
    )
    project.plan("05-store", "Enqueue, per phase 2 D-01.")
    project.write("graphs/graph.json", json.dumps({"edges": [{"source": "Mailer", "target": "Postbox"}]}))
    abandoned = project.plan("02-jobs", "Try something.")
    sync(project)
    (project.root / abandoned).unlink()
    return project


@pytest.mark.parametrize(
    ("arguments", "printed", "key"),
    [
        (["facts", "jobs", "--as-of", "2"], "02-jobs --decided--> D-01: Jobs run on Redis", "facts"),
        (["search", "Redis", "--history"], "superseded by", "items"),
        (["why", "2", "D-01"], "Replaced by: D-01: Jobs move to Postgres", "chain"),
        (["supersede"], "Possibly replaced: D-02: Avatars are cached", "candidates"),
        (["supersede", "2 D-02", "5 D-02", "--partial"], "ruled by hand", "replaced_by"),
        (["check", "--phase", "5"], "05-01-PLAN.md:5: The plan leans on", "findings"),
        (["graph"], '"predicate": "supersedes"', "edges"),
        (["graph", "--format", "mermaid"], "flowchart LR", "text"),
        (["curate", "--phase", "5"], "diary entry filed; pruned: 1", "candidates"),
        (["prune", "--dry-run"], "would retire .planning/phases/02-jobs/02-01-PLAN.md", "entries"),
        (["import", "--graph"], "Would import: 1 new", "added"),
    ],
)
def test_each_command_answers_a_person_and_a_program(shop, arguments, printed, key):
    done = shop.run(*arguments)
    assert (done.returncode, done.stderr) == (0, b"")
    assert printed in done.stdout.decode()
    assert shop.json(*arguments)[key]


def test_possible_reversals_start_on_the_first_line(shop):
    assert shop.run("supersede").stdout.startswith(b"Newer: ")


def test_tunnels_says_how_to_get_some(shop):
    assert b"cross_project_tunnels" in shop.run("tunnels").stdout
    assert shop.json("tunnels") == {"count": 0, "entries": []}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["facts", "--as-of", "someday"], 2),
        (["search", "jobs", "--as-of", "2", "--all-wings"], 2),
        (["why", "9 D-01"], 1),
        (["supersede", "2 D-02"], 2),
        (["supersede", "2 D-02", "5 D-02", "--undo", "--dismiss"], 2),
        (["check", "--phase", "9"], 1),
        (["graph", "--format", "png"], 2),
        (["curate", "--phase", "9"], 1),
        (["prune", "--undo", "--force"], 2),
        (["tunnels", "bank"], 2),
        (["import", "--graph", "AGENTS.md"], 2),
    ],
)
def test_bad_input_gets_one_line(shop, arguments, code):
    done = shop.run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (code, b"", 1)


def test_a_ruling_that_looks_swapped_says_how_to_undo_it(project):
    project.phase("01-cart", "Carts expire in a day")
    project.phase("02-tax", "Baskets are kept for a week", date="2026-04-01")
    [note] = project.json("supersede", "2 D-01", "1 D-01")["notes"]
    assert "the new decision is the earlier of the two" in note
    assert project.json(*note.partition("run phasemem ")[2].split())["notes"] == []
    assert project.json("supersede", "1 D-01", "2 D-01")["notes"] == []
