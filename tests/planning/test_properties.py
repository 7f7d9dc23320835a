"""What holds for any text, in any encoding. The examples are seeded."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from kit import context, plan, summary
from seeds import ARTIFACTS

from phasemem.errors import Refused
from phasemem.files import decode
from phasemem.model import as_json
from phasemem.planning.reader import read

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

SAMPLES = {
    "context": context("Café prices — in €", "Use UTC", "Soft delete", deferred=["Gift wrap"], title="Cart"),
    "summary": summary(
        "A café menu", decisions=["Use UTC"], patterns=["One clock"], problems=[("Drift", "Floats", "Use cents")]
    ),
    "plan": plan("Add a café", ["src/a.py"], "Keep Phase 2 D-01..D-04"),
    "uat": '## Gaps\n\n- truth: "Café opens"\n  status: fixed\n  root_cause: Floats\n  fix: Use cents\n',
    "debug": "---\nstatus: resolved\n---\n## Resolution\nroot_cause: Café floats\nfix: Use cents\n",
    **{kind: ARTIFACTS[kind] for kind in ("research", "discussion", "spec", "project", "todo", "backlog")},
    "learnings": "## Lessons\n### Café floats drift\n**Source:** 02-01-PLAN.md\n",
}
STYLES = (
    "- **{}:** {}",
    "* **{} (revised):** {}",
    "- **{} — Rule.** {}",
    "1. {}: {}",
    "- **{}**: Wrapped\n  {}",
    "- **{}:** Nested\n  - {}",
    "\n**{}:** {}\n",
    "\n### {}: Rule\n\n{}\n",
    "\n| Id | Choice |\n|--|--|\n| {} | {} |\n",
)
WORDS = ("cache", "none", "discretion", "[id]", "`a: b`", "租户", "счета", "D-77", "#12", "<b>", "it's", "deferred")
MARKUP = (
    *("---", "```", "~~~", "<!--", "-->", "- ", "  ", "\t", "## ", "> ", "|", "|--|", "**", "===", "\\", ": ", "? "),
    *("[", "]", "{", "}", '"', "'", "&a ", "*a", "!!x ", "%", '"\\ud800"', '"\\0"', "\ud800", "\x85", "\ufeff", "\x0c"),
    *("<decisions>", "</decisions>", "D-01", "files:", "gaps:", "- truth:", "## Gaps", "**Fix:**", "word", "\u2028"),
)
junk = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=4).map("".join)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_change_nothing(encoding, line_end):
    for kind, text in SAMPLES.items():
        reading = read(kind, decode(text.replace("\n", line_end).encode(encoding)))
        assert reading.excerpts and reading == read(kind, text)


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("recase", [str.upper, str.lower])
def test_letter_case_changes_no_item(kind, recase):
    def items(text):
        return [(each.kind, each.text.lower(), each.line) for each in read(kind, text).excerpts]

    assert items(recase(SAMPLES[kind])) == items(SAMPLES[kind])


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(STYLES), st.lists(st.sampled_from(WORDS), max_size=5)), min_size=1, max_size=6),
    st.sampled_from(["<decisions>\n", "## Decisions\n"]),
)
def test_decisions_in_any_style_are_all_found_on_their_lines(written, text):
    expected = []
    for number, (style, words) in enumerate(written, 1):
        label, sentence = f"D-{number:02}", " ".join(["Keep", *words])
        text += style.format(label, sentence) + "\n"
        expected.append((label, text.count("\n", 0, text.index(label)) + 1, sentence))
    found = read("context", text).excerpts
    assert [(each.label, each.line) for each in found] == [(label, line) for label, line, _ in expected]
    assert all(each.text.endswith(sentence) for each, (_, _, sentence) in zip(found, expected, strict=True))


@pytest.mark.parametrize("kind", SAMPLES)
@seeded
@given(
    st.lists(
        st.tuples(st.integers(0, 500), st.integers(0, 20), junk | junk.map("\n{}\n".format) | st.text()), max_size=6
    )
)
def test_any_text_gives_a_storable_reading_or_a_refusal(kind, edits):
    text = SAMPLES[kind]
    for start, length, inserted in edits:
        start %= len(text) + 1
        text = text[:start] + inserted + text[start + length :]
    try:
        reading = read(kind, text)
    except Refused:
        return
    stored = json.dumps(as_json(reading), ensure_ascii=False)
    assert stored.encode("utf-8", "replace").decode() == stored
    assert all(each.text and 1 <= each.line <= each.end_line <= text.count("\n") + 1 for each in reading.excerpts)


LISTS = {
    "context": "<decisions>\n" + "".join(f"- **D-0{n}:** Keep rule{n}\n" for n in range(6)) + "</decisions>",
    "summary": "---\nphase: 2\ndecisions:\n  - Keep rule0\n  - Keep rule1\n  - Keep rule2\n"
    "provides:\n  - Keep rule3\npatterns: [Keep rule4]\n---\n\n## Decisions Made\n- Keep rule5",
}


@pytest.mark.parametrize("kind", LISTS)
@seeded
@given(st.integers(2, 8), junk.filter(lambda line: not re.match(r"---\W*$|[\w\"'<].*:", line)))
def test_one_junk_line_loses_at_most_one_item(kind, at, line):
    """A rule or a key is no junk: YAML gives it a meaning, and the lines below it another."""
    lines = LISTS[kind].split("\n")
    lines.insert(at, line)
    found = read(kind, "\n".join(lines)).excerpts
    assert sum(any(f"rule{n}" in each.text for each in found) for n in range(6)) >= 5
