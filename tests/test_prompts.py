"""Every command that a skill, an agent, a fragment or a page of the manual shows must work."""

import json
import re
import shlex
import shutil

import pytest
import yaml
from gsd_kit import example, launcher, path_of, shell, shown_commands
from kit import REPOSITORY

from phasemem import cli

SKILLS = sorted(REPOSITORY.glob("skills/*/SKILL.md"))
PROMPTS = [*SKILLS, *sorted(REPOSITORY.glob("agents/*.md")), *sorted(REPOSITORY.glob("capability/fragments/*.md"))]
PAGES = sorted([REPOSITORY / "README.md", REPOSITORY / "CONFIGURATION.md", *REPOSITORY.glob("docs/*.md")])
CALL = re.compile(r"(?:^|[|;&] *|\$\()(?:[A-Z_]+=\S+ +)*(?:gsd_run )?phasemem +(.*)")
#: These serve for ever, or need a host, a database server, MemPalace or another model. They are only parsed.
NEEDS_MORE = re.compile(r"phasemem (mcp|ui|install|uninstall|hub start)\b|postgres(ql)?://|mempal|_MODEL=", re.I)
PLACEHOLDERS = {"OLD": "'3 D-01'", "NEW": "'4 D-01'", "ID": "'3 D-02'", "PATH": "docs"}


def name(path):
    return str(path.relative_to(REPOSITORY))


def calls(path):
    text = path.read_text(encoding="utf-8")
    # A model also runs what a prompt shows within a sentence or a table.
    inline = re.findall(r"`(phasemem [^`]+)`", text) if path in PROMPTS else []
    return [line for line in (*shown_commands(text), *inline) if CALL.search(line)]


def as_routed(line):
    return re.sub(r"gsd_run phasemem (recall)?", lambda found: f"phasemem {found[1] or 'hook '}", line)


def filled(line, project):
    values = dict(PLACEHOLDERS)
    if re.search(r"handoff \w+ ID\b", line):
        with project.palace() as palace:
            values["ID"] = palace.handoffs()[0].id
    return re.sub(rf"(?<= )({'|'.join(values)})(?= |$)", lambda word: values[word[0]], line)


def parse(line):
    lexer = shlex.shlex(CALL.search(line)[1], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    command, *arguments = words[: next((n for n, word in enumerate(words) if word[0] in "|&;<>)"), None)]
    cli.parser_for(command).parse_intermixed_args(arguments)


@pytest.fixture
def bikes(tmp_path, home):
    """The example, and whatever else the manual's commands take for granted."""
    made = example(tmp_path / "bike share")
    made.phase("05-refunds", "Refunds take a week.", "Refunds go to the card.", "Rides are billed by their start.")
    made.phase("12-helmets", "Helmets are lent at each dock.")
    (made.root / "docs").mkdir()
    (made.root / "docs" / "docks.md").write_text("# Docks\n\nEach dock holds twelve bikes.\n")
    (made.root / "AGENTS.md").write_text("# Rules\n\n- Always round tax once, on the total.\n")
    shutil.copytree(made.root / "docs", home / "notes" / "shop")
    turn = {"type": "user", "message": {"role": "user", "content": "We decided that each dock gets a canopy."}}
    (made.root / "docs" / "talk.jsonl").write_text(json.dumps(turn) + "\n")
    made.commit()
    return made


@pytest.mark.parametrize("path", [path for path in (*PROMPTS, *PAGES) if calls(path)], ids=name)
@pytest.mark.real
def test_the_commands_that_it_shows_work(path, bikes, tmp_path):
    programs = path_of(launcher(tmp_path / "bin"))
    # What an inline `show ID` or `why ID` names was cited by an earlier recall.
    with bikes.palace() as palace:
        palace.sync()
    for shown in calls(path):
        line = filled(as_routed(shown), bikes)
        if NEEDS_MORE.search(line):
            parse(line)
            continue
        done = shell(f"set -o pipefail; {line}", bikes.root, PATH=programs)
        # A page shows a failure by putting its message in a comment on the next line.
        fails = f"{shown}\n# phasemem: " in path.read_text(encoding="utf-8")
        assert done.returncode == int(fails), f"{shown}\n{done.stderr}"
        # A hook exits 0 even when it is misspelt.
        assert "skipped:" not in done.stderr, shown


def test_the_checks_above_can_fail():
    assert all(calls(path) for path in PROMPTS)
    with pytest.raises(cli.UsageError):
        parse("PHASEMEM_HUB=0 phasemem mcp --htp > log  # a typo")


@pytest.mark.parametrize("path", SKILLS, ids=name)
def test_a_skill_follows_the_agent_skills_format(path):
    opening, front, body = path.read_text(encoding="utf-8").split("---\n", 2)
    fields = yaml.safe_load(front)
    assert opening == ""
    assert set(fields) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert fields["name"] == path.parent.name
    assert re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", fields["name"])
    assert 0 < len(fields["description"]) <= 1024
    assert 0 < len(body.strip().split("\n")) < 500


def test_every_skill_is_there():
    stems = {"recall", "capture", "search", "status", "init", "mine", "doctor", "help"}
    assert {path.parent.name for path in SKILLS} >= {f"phasemem-{stem}" for stem in stems}
