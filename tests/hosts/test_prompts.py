"""Every command that a skill, an agent, a fragment or a page of the manual shows must work."""

import json
import re
import shlex
import shutil
from types import SimpleNamespace

import pytest
import yaml
from gsd_kit import example, in_new_shell, launcher, path_of, script, shell, shown_commands
from kit import REPOSITORY

from phasemem import cli
from phasemem.hosts.bundles import PROGRAM, prompts

SKILLS = sorted(REPOSITORY.glob("skills/*/SKILL.md"))
PROMPTS = [*SKILLS, *sorted(REPOSITORY.glob("agents/*.md")), *sorted(REPOSITORY.glob("capability/fragments/*.md"))]
PAGES = sorted([REPOSITORY / "README.md", REPOSITORY / "CONFIGURATION.md", *REPOSITORY.glob("docs/*.md")])
CALL = re.compile(r"(?:^|[|;&] *|\$\()(?:[A-Z_]+=\S+ +)*phasemem +(.*)")
#: These serve for ever, or need a host, a database server, MemPalace or another model. They are only parsed.
NEEDS_MORE = re.compile(r"phasemem (mcp|ui|install|uninstall|hub start)\b|postgres(ql)?://|mempal|_MODEL=", re.I)
PLACEHOLDERS = {"OLD": "'3 D-01'", "NEW": "'4 D-01'", "ID": "'3 D-02'", "PATH": "docs", "FOLDER": "04-monthly-invoices"}


def name(path):
    return str(path.relative_to(REPOSITORY))


def calls(path):
    return [line for line in shown_commands(path.read_text(encoding="utf-8")) if CALL.search(line)]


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


@pytest.mark.parametrize("path", [path for path in PAGES if calls(path)], ids=name)
@pytest.mark.real
def test_the_commands_that_it_shows_work(path, bikes, tmp_path):
    programs = path_of(launcher(tmp_path / "bin"))
    # What `show ID` or `why ID` names was cited by an earlier recall.
    with bikes.palace() as palace:
        palace.sync()
    for shown in calls(path):
        line = filled(shown, bikes)
        if NEEDS_MORE.search(line):
            parse(line)
            continue
        done = shell(f"set -o pipefail; {line}", bikes.root, PATH=programs)
        # A page shows a failure by putting its message in a comment on the next line.
        fails = f"{shown}\n# phasemem: " in path.read_text(encoding="utf-8")
        assert done.returncode == int(fails), f"{shown}\n{done.stderr}"
        # A hook exits 0 even when it is misspelt.
        assert "skipped:" not in done.stderr, shown


@pytest.mark.parametrize("path", PROMPTS, ids=name)
@pytest.mark.real
def test_an_installed_prompt_runs_as_written(path, bikes, tmp_path, monkeypatch):
    """Only the ids that a model takes from an earlier answer are filled in."""
    # As in an activated environment, which the agent's shell will not have.
    monkeypatch.setenv("PATH", path_of(launcher(tmp_path / "bin")))
    python = script(tmp_path / "l'entorn d'à côté" / "python", f'exec {shlex.quote(PROGRAM[0])} "$@"')
    installed = prompts(name(path).partition("/")[0], program=[str(python), *PROGRAM[1:]])[name(path)]
    lines = shown_commands(installed)
    assert len(lines) == len(calls(path))
    for line in lines:
        # `mine docs` names a folder, so it starts where that is.
        done = in_new_shell(filled(line, bikes), bikes.root if " mine " in line else bikes.root / "docs")
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        assert done.stdout, line


def test_a_skill_straight_from_the_repository_finds_a_program_that_pipx_installed(project, home):
    launcher(home / ".local" / "bin")
    [line] = calls(REPOSITORY / "skills" / "phasemem-status" / "SKILL.md")
    assert "shop" in in_new_shell(line, project.root).stdout


@pytest.mark.parametrize("path", PROMPTS, ids=name)
def test_a_prompt_has_its_commands_in_blocks_and_says_what_to_do_on_a_failure(path):
    text = path.read_text(encoding="utf-8")
    assert all(line.startswith('PATH="$PATH:$HOME/.local/bin" phasemem ') for line in shown_commands(text))
    assert "`phasemem " not in text
    assert "say so in one line" in " ".join(text.split())


def test_a_windows_path_is_written_for_git_bash(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("phasemem.hosts.bundles.os", SimpleNamespace(sep="\\"))
        installed = prompts("skills", program=["C:\\Program Files\\Python\\python.exe", "-m", "phasemem"])
    assert shown_commands(installed["skills/phasemem-status/SKILL.md"]) == [
        "'C:/Program Files/Python/python.exe' -m phasemem status"
    ]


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
    stems = {"recall", "capture", "search", "status", "init", "mine", "doctor", "help", "review"}
    assert {path.parent.name for path in SKILLS} >= {f"phasemem-{stem}" for stem in stems}
