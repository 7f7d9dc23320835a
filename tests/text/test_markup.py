"""Stored text stays text: in Markdown, and in a terminal."""

import json
import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import PROGRAM, context, plan
from markdown_it import MarkdownIt

from phasemem.text import quoting

MARKDOWN = MarkdownIt("commonmark").enable("strikethrough")
PIECES = [*"*_~`[]()!<>\\#-+=:&. ", "**", "__", "``", "](", "a", "b.py", "1", "http://x.invalid/p", "a@b.invalid"]
LINES = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
ESCAPE = "\x1b[2J\x9b31m\x07\u202e"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Export from __init__.py only", "Export from `__init__.py` only"),
        ("Lint src/**/*.ts and *.md", "Lint `src/**/*.ts` and `*.md`"),
        ("**Bold** and *italic* lose their marks", "Bold and italic lose their marks"),
        ("**`code`** keeps **its `own`** marks", "`code` keeps its `own` marks"),
        ("user_id, _private, 2 * 3, ~5 s and [1] stay", "user_id, _private, 2 * 3, ~5 s and [1] stay"),
        ("![logo](https://x.invalid/p.png)", "!\\[logo]\\(`https://x.invalid/p.png`)"),
        ("See www.x.invalid or a@x.invalid.", "See `www.x.invalid` or `a@x.invalid`."),
        ("Keep ~~30~~ 90 days", "Keep ~\\~30\\~\\~ 90 days"),
        ("<img src=x> and `<b>` and `</a>`", "&lt;img src=x> and `<b>` and `<\\/a>`"),
        ("A stray ` tick", "A stray \\` tick"),
        ("# Not a heading", "\\# Not a heading"),
    ],
)
def test_a_quotation_reads_as_it_was_written(text, quoted):
    assert quoting.excerpt(text, 200) == quoted


@settings(max_examples=1500, deadline=None, derandomize=True)
@given(LINES, LINES)
def test_no_two_quotations_on_a_line_make_any_markup_but_code(one, other):
    tokens = MARKDOWN.parse(f"- {quoting.excerpt(one, 200)} [id] Now: {quoting.excerpt(other, 200)} [id]\n")
    opened = [token.type for token in tokens if token.nesting >= 0]
    assert opened == ["bullet_list_open", "list_item_open", "paragraph_open", "inline"]
    assert {part.type for part in tokens[3].children} <= {"text", "code_inline"}
    assert not any("http://x" in part.content for part in tokens[3].children if part.type == "text")


@pytest.fixture
def noisy(project):
    project.write(f"phases/01-mon{ESCAPE}ey/01-CONTEXT.md", context(f"Money is whole {ESCAPE} cents."))
    project.write(f"phases/01-mon{ESCAPE}ey/01-01-PLAN.md", plan("Go.", body="password: " + "q7Vn2" + "Lx9Tb"))
    project.phase("02-invoices", "Invoices total the money.")
    return project


@pytest.mark.skipif(os.name != "posix", reason="Windows allows no such file name")
def test_no_control_sequence_is_printed(noisy):
    commands = ["sync", "status", "search money", "why 1 D-01", "show 1 D-01", "facts", "recall --phase 2", "wake-up"]
    for command in (*commands, "capture --phase 1", "hook plan:post --phase 1", f"show {ESCAPE}"):
        for flags in ([], ["--json"]):
            done = noisy.run(*command.split(), *flags)
            assert done.stdout + done.stderr, command
            assert not CONTROL.search((done.stdout + done.stderr).decode()), command
    assert ESCAPE in json.loads(noisy.run("why", "1 D-01", "--json").stdout)["item"]["text"]


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_show_gives_a_pipe_the_bytes_and_a_terminal_their_names(noisy):
    drawer = noisy.json("why", "1 D-01")["item"]["drawer"]
    assert ESCAPE.encode() in noisy.run("show", drawer).stdout
    screen, terminal = os.openpty()
    subprocess.run([*PROGRAM, "show", drawer], cwd=noisy.root, stdout=terminal, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "whole \\u001b[2J\\u009b31m" in shown


def test_a_file_name_is_inert_in_the_plan_check(project):
    project.phase("01-money", "Money is stored as whole cents.")
    project.phase("02-decimals", "Amounts are decimals. Supersedes phase 1 D-01.")
    project.write("phases/03-tax/03-__a__-PLAN.md", plan("Follow phase 1 D-01."))
    printed = project.run("check", "--phase", "3").stdout.decode()
    assert "03-__a__-PLAN.md" in printed and "<strong>" not in MARKDOWN.render(printed)
