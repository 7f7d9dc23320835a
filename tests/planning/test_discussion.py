"""The options that a discussion passed over. One that was chosen is never among them."""

import pytest

from phasemem.planning.reader import read


def log(marks, answer="", names=("Oil (Recommended)", "Gas", "Candles"), heading="Fuel"):
    rows = "".join(
        f"| {name} | About {n} | {mark} |\n" for n, (name, mark) in enumerate(zip(names, marks, strict=True))
    )
    return f"## {heading}\n\n| Option | Description | Selected |\n|-|-|-|\n{rows}\n**User's choice:** {answer}\n"


def options(text):
    return [each.detail["options"] for each in read("discussion", text).excerpts]


def test_one_item_holds_all_that_lost():
    (found,) = read("discussion", log(["✓", "", ""], "Oil")).excerpts
    why = "Gas: About 1 • Candles: About 2"
    assert found.detail == {"subject": "Fuel", "options": ["Gas", "Candles"], "why": why, "chosen": "Oil"}
    assert found.text == f"Fuel\nNot chosen: Gas; Candles\nChosen instead: Oil\nTrade-off: {why}"
    assert (found.kind, found.line, found.end_line) == ("rejected", 5, 9)


@pytest.mark.parametrize(
    ("marks", "answer", "expected"),
    [
        (["✓", "✓", ""], "", [["Candles"]]),
        (["[auto]", "", "rejected"], "", [["Gas", "Candles"]]),
        (["✓", "(as a fallback)", ""], "Oil", [["Candles"]]),
        (["✓", "", ""], "Oil, with gas in winter", [["Candles"]]),
        (["✓", "", ""], "Oil, and option 3 in winter", [["Gas"]]),
        (["", "", ""], "Gas (recommended)", [["Oil", "Candles"]]),
        (["✓", "✓", "✓"], "", []),
        (["✓", "", ""], "1 + 2", []),
        (["✓", "", ""], "A mix of the first two", []),
        (["✓ (initially)", "", ""], "", []),
        (["", "", ""], "Whatever is in the cellar", []),
    ],
)
def test_what_counts_as_chosen(marks, answer, expected):
    assert options(log(marks, answer)) == expected


@pytest.mark.parametrize("name", ["You decide", "Claude's discretion", "Other (free text)"])
def test_leaving_it_open_is_no_option(name):
    assert options(log(["✓", "", ""], names=("Oil", "Gas", name))) == [["Gas"]]
    assert options(log(["", "", "✓"], names=("Oil", "Gas", name))) == []


@pytest.mark.parametrize("both", ["Both", "Oil + gas"])
def test_parts_of_a_chosen_combination_are_not_rejected(both):
    assert options(log(["", "", "✓"], names=("Oil", "Gas only", both))) == [["Gas only"]]


def test_choice_of_what_to_discuss_rejects_nothing():
    assert options(log(["✓", "", ""], heading="Gray Area Selection")) == []


def test_each_table_has_its_own_question_and_answer():
    table = "| Option | Selected |\n|-|-|\n| Oil | ✓ |\n| Gas | |\n"
    text = f"## Fuel\n**Q1:** Indoors?\n\n{table}**User's choice:** Oil and gas\n\n**Q2:** On the pier?\n\n{table}"
    assert [each.detail["subject"] for each in read("discussion", text).excerpts] == ["Fuel — On the pier?"]
