import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from phasemem.text import quoting

FILLER = "It then goes on at some length about matters that do not fit. " * 6


@pytest.mark.parametrize(
    "first",
    [
        "Rates come from `config.rates. Default` and nowhere else at all.",
        "Totals use banker's rounding, e.g. 2.5 becomes 2, in v1.2 of it.",
        "Keep the old importer (it is slow. It is also correct) until May.",
        "订单编号按租户递增，并且永远不会重复使用，即使订单被取消或者租户被删除之后也是如此，这一点对所有的环境都适用。",
    ],
)
def test_a_long_text_is_cut_at_a_sentence(first):
    assert quoting.cut(f"{first} {FILLER}", 50) == f"{first} …"


def test_a_text_a_little_over_the_length_stays_whole():
    assert quoting.cut("One short sentence. And one more.", 28) == "One short sentence. And one more."


def test_an_endless_sentence_is_cut_between_words():
    assert quoting.cut("word " * 500, 50).endswith("word …")


def test_nested_bullets_join_one_line_and_code_keeps_its_stars():
    assert (
        quoting.one_line("**Rule:** pass `**kwargs`\n- first\n  - second") == "Rule: pass `**kwargs` • first • second"
    )


@settings(derandomize=True, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["#", "## x", "\n", "\u2028", "```", "`", "</a>", "<b>", "<!--", " ", ">", "---", "y"]))
)
def test_quoted_text_opens_no_block_and_closes_no_tag(pieces):
    line = quoting.excerpt("".join(pieces), 200)
    tokens = MarkdownIt().parse(f"- {line} [cited]\n\nafter\n")
    assert [t.type for t in tokens if t.nesting >= 0 and t.type != "inline"] == [
        "bullet_list_open",
        "list_item_open",
        "paragraph_open",
        "paragraph_open",
    ]
    assert "</" not in line


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("Use a *search of `index.ts` text* here", "Use a search of `index.ts` text here"),
        ("_(lands in phase 2)_ Everyone sees it", "(lands in phase 2) Everyone sees it"),
        ("Keep `*a*` and `_b c_`, _name_ and _own_id or type_", "Keep `*a*` and `_b c_`, _name_ and _own_id or type_"),
    ],
)
def test_italics_lose_both_marks_and_names_keep_theirs(written, line):
    assert quoting.one_line(written) == line
