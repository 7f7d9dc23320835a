"""Contrived texts. Those that are only long once took minutes or gigabytes; each test asserts what is read."""

import unicodedata

import pytest

from phasemem.errors import Refused
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture import digest
from phasemem.model import Item
from phasemem.planning.reader import read
from phasemem.planning.syntax import blanking, lenient_yaml, markdown, references
from phasemem.text import quoting, words
from phasemem.text.typography import normalised

DECISION = "<decisions>\n- **D-01:** "


def digested(kind, text):
    return digest.digest(
        Drawer("drawer", "phase", "name", kind, "room", None), text.encode("utf-8", "replace"), True, ()
    )


@pytest.mark.parametrize(("limit", "value", "line"), [("MAX_LINES", 4, 5), *(("MAX_TOKENS", n, 4) for n in (13, 16))])
def test_text_past_a_limit_is_reported_and_stays_searchable(monkeypatch, limit, value, line):
    monkeypatch.setattr(markdown, limit, value)
    text = "<decisions>\n" + "".join(f"- Keep lamp{n} at {limit} {value}\n" for n in range(2, 9))
    found = digested("context", text)
    assert [each.line for *_, each in found.items] == list(range(2, line))
    assert found.outline.unread == (f"it is too long to give items from line {line} on; that text is searchable",)
    assert f"lamp{line}" in found.passages[-1][1] and "lamp8" in found.passages[-1][1]


def test_parse_may_stop_at_any_token(monkeypatch):
    text = "# Lamps\n\n> - Oil\n>   - Wick\n\n| a | b |\n|-|-|\n| c |\n\n---\n```\nx\n```\n<deferred>\nDusk\n"
    stops = []
    for limit in range(1, 60):
        monkeypatch.setattr(markdown, "MAX_TOKENS", limit)
        stops.append(markdown.parse(text).unread_from)
    cut = [stop for stop in stops if stop]
    assert stops[0] == 1 and stops[-1] == 0 and cut == sorted(cut)


def test_tables_of_empty_cells_are_not_filled_in_without_end():
    table = f"{'|a' * 250}\n{'|-' * 250}\n" + "|b\n" * 250 + "\n"
    assert 253 < markdown.parse(table * 1000).unread_from < 2 * 253


def test_column_name_is_not_repeated_whole_for_each_row():
    (row,) = markdown.parse(f"|{'a' * 9000}|\n|-|\n|b|\n").sections[0].blocks
    assert row.cells == (("a" * 500, "b"),)


def test_too_many_values_are_refused_before_any_is_built(monkeypatch):
    monkeypatch.setattr(lenient_yaml.yaml, "compose", None)
    with pytest.raises(Refused, match="100,000 values"):
        read("summary", f"---\nprovides: [{'a,' * 100_001}]\n---\n")


def test_ranges_stand_for_a_bounded_number_of_ids(monkeypatch):
    monkeypatch.setattr(references, "MAX_REFERENCES", 1000)
    text = "<decisions>\n" + "".join(f"- Supersedes Phase {n} D1..40{'/1..40' * 20}\n" for n in range(1, 50))
    outline = read("context", text).outline
    assert {each.phase for each in outline.references} == {"1", "2"}
    assert [len(change.old) for change in outline.changes] == [4] * 49
    plain = "<decisions>\n" + "".join(f"- Supersedes Phase {n} D1..40\n" for n in range(1, 50))
    assert [len(change.old) for change in read("context", plain).outline.changes] == [40] * 25


def test_line_that_holds_many_items_is_examined_once(monkeypatch):
    squash, examined = digest._squashed, []
    monkeypatch.setattr(digest, "_squashed", lambda text: examined.append(len(text)) or squash(text))
    text = f"---\nprovides: [{', '.join(f'Lamp number {n}' for n in range(300))}]\n---\n"
    assert len(digested("summary", text).items) == 300
    assert sum(examined) < 3 * len(text)


@pytest.mark.parametrize("run", ["\u0301\u0316", "\u0f73", "\uff9e\u0301"])
def test_run_of_combining_marks_is_sorted_in_short_pieces(monkeypatch, run):
    normalize, lengths = unicodedata.normalize, []
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    assert "lamp" in words.for_index(normalised(f"a{run * 500} lamp"))
    assert max(lengths) < 40


def test_long_text_is_normalised_as_a_whole():
    assert normalised("ｶﾞe\u0301\u1112\u1161\u11ab" * 500, compatible=True) == "ガé한" * 500


def test_comment_starts_at_its_last_opening():
    assert blanking.without_fences("Type <!-- to open\n<!-- hidden -->") == "Type <!-- to open\n"


def test_passage_may_follow_a_long_run_of_spaces():
    assert "lamp" in digested("plan", " " * 300_000 + "lamp").passages[-1][1]


def test_quotation_passes_over_many_empty_lines():
    text = "Count lamps" + "\n" * 200_000 + "at dusk\n- **Commit:** abc"
    assert quoting.quote(Item("id", "note", text, None, 1)) == "Count lamps"


def test_an_entry_whose_value_is_an_alias_ends_where_it_stands():
    text = "---\nchoice: &oil Lamps burn oil\ndecisions:\n  - what: *oil\n---\n"
    assert [(each.text, each.line, each.end_line) for each in read("summary", text).excerpts] == [
        ("Lamps burn oil", 4, 4)
    ]
