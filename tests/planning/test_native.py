"""STATE.md, ROADMAP.md and the native graph."""

import json

import pytest

from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.planning import native

NODES = [{"id": "a", "label": "Cart"}, {"id": "b", "label": "Tax"}]
EDGE = {"source": "a", "target": "b", "relation": "depends_on"}


@pytest.fixture
def holding(project):
    def write(path, content):
        project.write(path, content if isinstance(content, str | bytes) else json.dumps(content))
        return Project(str(project.root))

    return write


@pytest.mark.parametrize(
    ("state", "number"),
    [
        ("Phase: 3 of 8 (Cart)", "3"),
        ("**Current Phase:** 02.1", "02.1"),
        ('Phase: 1\ncurrent_phase: "12A"', "12A"),
        ("- **Phase**: SHOP-04 (Tax)", "04"),
        ("Phase: 02.1-hotfix", "02.1"),
        ("Phase: 02.1b of 4", "02.1b"),
        ("Current phase: 3.", "3"),
        ("Phase: 7\r\n".encode("utf-16"), "7"),
        ("Phase: [X] of [Y]", ""),
    ],
)
def test_current_phase(holding, state, number):
    assert native.current_phase(holding("state.md", state)) == number


def test_state_gives_decisions_and_concerns(holding):
    state = (
        "### Decisions\n- [Phase 02]: Prices are\n  integers\n- [03-01] Use UTC\n- None of the jobs retry\n"
        "- ~~Use floats~~\n- [Decision summary]\n- Connect to redis://app:" + "q7Vn2" + "Lx9Tb@cache\n"
        "### Pending Todos\n- Tidy up\n### Blockers/Concerns\n- None yet.\n- Tax rates lag\n"
    )
    assert [(i.kind, i.text, i.line, i.phase) for i in native.state_items(holding("STATE.md", state), "")] == [
        ("decision", "[Phase 02]: Prices are integers", 2, "02"),
        ("decision", "[03-01] Use UTC", 4, "03"),
        ("decision", "None of the jobs retry", 5, None),
        ("surprise", "Tax rates lag", 13, None),
    ]
    assert native.state_items(holding("STATE.md", f"[no-memory]\n{state}"), "") == []


@pytest.mark.parametrize(
    ("roadmap", "expected"),
    [
        ("### Phase 02: Cart\nSell hats\n**Plans**: 2\n### Phase 3: Tax", ("Cart", "Cart\nSell hats", False)),
        ("- [x] **Phase 2: Cart** - Hats\n### Phase 2: Cart\nSell hats", ("Cart", "Cart\nSell hats", True)),
        ("- [ ] Phase 2: Returns\n- [x] Phase 2: Cart", ("Returns", "Returns", False)),
        ("## Phase 2. Cart", ("Cart", "Cart", False)),
        ("### Phase 2.1: Hotfix\n### Phase 20: Tax\n### Phase 2A: Hats\n### Phase 2.1b: Caps", None),
    ],
)
def test_roadmap_entry(holding, roadmap, expected):
    entry = native.roadmap_entry(holding("ROADMAP.md", roadmap), "", "2")
    assert (entry and (entry.title, entry.text, entry.done)) == expected


@pytest.mark.parametrize("key", ["links", "edges"])
def test_graph_edges_become_facts(holding, key):
    edges = [EDGE, EDGE, {"source": "b", "target": "c", "confidence": "INFERRED"}, {"source": "a"}, 7]
    items = native.graph_items(holding("graphs/graph.json", {"nodes": NODES, key: edges}))
    assert [item.text for item in items] == ["Cart depends on Tax", "Tax related to c (inferred)"]
    assert items[0].detail == {"subject": "Cart", "predicate": "depends_on", "object": "Tax", "confidence": "extracted"}


def test_half_a_surrogate_pair_in_the_graph_is_replaced(holding):
    [item] = native.graph_items(holding("graphs/graph.json", {"links": [{**EDGE, "source": "a\ud83d"}]}))
    assert (item.text, item.detail["subject"]) == ("a? depends on b", "a?")


@pytest.mark.parametrize("content", ["{", "[]", pytest.param("[" * 100_000, id="deep")])
def test_broken_graph_names_the_remedy(holding, content):
    with pytest.raises(PhasememError, match="rebuild it"):
        native.graph_items(holding("graphs/graph.json", content))


def test_graph_may_be_absent_or_moved_but_not_outside(holding, tmp_path):
    graph = {"nodes": NODES, "links": [EDGE]}
    assert native.graph_items(holding("moved.json", graph)) == []
    [item] = native.graph_items(holding("config.json", {"graphify": {"graph_path": ".planning/moved.json"}}))
    assert item.source == ".planning/moved.json"
    (tmp_path / "outside.json").write_text(json.dumps(graph))
    with pytest.raises(PhasememError, match="outside the project"):
        native.graph_items(holding("config.json", {"graphify": {"graph_path": "../outside.json"}}))
