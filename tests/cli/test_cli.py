"""The commands' public contract: JSON fields, exit codes and one-line errors."""

import io
import json
import subprocess
import sys

import pytest
from kit import PROGRAM, context
from palace_kit import PASSWORD, SECRET, files_holding, ledger_file, sync

from phasemem import Palace, __version__, cli, log
from phasemem.__main__ import main

SOURCE = ".planning/phases/01-invoices/01-CONTEXT.md"
ITEM = "id kind text source line phase valid_from valid_to superseded_by"


@pytest.fixture
def run(project, monkeypatch, capsysbinary):
    """Run a command in this process, on a synced project: its exit code, output and errors."""
    project.phase("01-invoices", "Invoices are numbered per tenant")
    project.finish("01-invoices", "Invoice numbering")
    project.phase("02-export", "Use CSV", goal="Export each tenant's invoices.")
    sync(project)
    monkeypatch.chdir(project.root)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["phasemem", *arguments])
        code = main()
        out, err = capsysbinary.readouterr()
        return code, out.decode(), err.decode()

    return command


@pytest.mark.parametrize(
    ("command", "fields", "listed", "inner"),
    [
        ("recall --phase 2", "status path items phases", "items", ITEM),
        ("recall --topic invoices", "status path items phases", "phases", "dir title"),
        ("capture --phase 1", "drawers", "drawers", "id source room outcome reason"),
        ("sync", "filed updated moved unchanged refused", None, ""),
        ("search tenant --limit 1 --room decisions --history --all-wings", "items", "items", ITEM),
        ("search walnut", "items", None, ""),
        (f"show {SOURCE}", "id source text versions", "versions", "hash"),
        ("show 1 D-01", f"{ITEM} versions", "versions", "hash"),
        ("save Refunds need approval --room rules", "id outcome", None, ""),
        ("diary write Slow day", "id outcome", None, ""),
        ("diary", "entries", None, ""),
        ("status", "wing drawers facts rooms uncaptured refused skips", None, ""),
        ("doctor", "ok checks", "checks", "name status detail"),
        ("wake-up", "text", "items", ITEM),
        ("init", "wing changed", None, ""),
    ],
)
def test_each_command_answers_a_program_and_a_person(run, command, fields, listed, inner):
    code, out, err = run("--json", *command.split())
    answer = json.loads(out)
    assert (code, err) == (0, "") and set(fields.split()) <= set(answer)
    assert set(inner.split()) <= set(answer[listed][0] if listed else ())
    code, out, _ = run(*command.split())
    assert code == 0 and out.strip()


def test_a_note_is_saved_from_standard_input_shown_and_forgotten(run, monkeypatch):
    text = "Refunds need approval.\r\n\r\n  Always.\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    name = json.loads(run("save", "-", "--json")[1])["id"]
    assert run("show", name) == (0, text, "")
    assert {"id": name, "outcome": "forgotten"}.items() <= json.loads(run("forget", name, "--json")[1]).items()
    assert run("show", name)[0] == 1


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["remember"], 2, "no command remember"),
        (["status", "--bogus"], 2, "--bogus"),
        (["status", "--project", "nowhere"], 2, "not a folder"),
        (["status", "--set", "colour=red"], 2, "no setting colour"),
        (["status", "--set", "project=x"], 2, "no setting project"),
        (["status", "--recall-budget", "lots"], 2, "recall_budget"),
        (["recall", "--phase", "1", "--topic", "x"], 2, "not allowed"),
        (["recall", "--topic", " "], 2, "topic"),
        (["search"], 2, "required"),
        (["search", "x", "--limit", "0"], 2, "limit"),
        (["save", " "], 2, "no text"),
        (["save", "x", "--room", "a/b"], 2, "room's name"),
        (["capture", "--room", "ops"], 2, "named files"),
        (["diary", "write"], 2, "no text"),
        (["recall", "--phase", "77"], 1, "no live phase 77"),
        (["capture", "missing.md"], 1, "no file missing.md"),
        (["show", "abcdefghij"], 1, "nothing in this wing"),
        (["show", SOURCE, "--version", "zz"], 1, "0 versions"),
        (["forget", "abcdefghij"], 1, "nothing in this wing"),
        (["save", "[no-memory] private"], 1, "no-memory"),
        (["save", "x", "--set", "read_only=true"], 1, "read-only"),
        (["sync", "--palace", SOURCE], 1, "not a folder"),
    ],
)
def test_an_error_is_one_line_with_its_exit_code(run, arguments, code, cause):
    plain, for_a_program = run(*arguments), run(*arguments, "--json")
    (line,) = plain[2].splitlines()
    assert (plain[0], plain[1]) == (code, "") and line.startswith("phasemem: ") and cause in line
    assert for_a_program[0] == code and cause in for_a_program[1] and json.loads(for_a_program[1])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["save", SECRET], 1),
        (["diary", "write", SECRET], 1),
        (["capture", "--phase", "3"], 1),
        (["show", "x" * 42 + " " + SECRET], 1),
        (["recall", "--phase", SECRET], 1),
        (["status", "--palace", SECRET], 1),
        (["doctor", "--palace", SECRET], 1),
        (["status", SECRET], 2),
        (["recall", "--phase", "3"], 0),
        (["recall", "--topic", SECRET], 0),
        (["search", "billing"], 0),
        (["sync"], 0),
        (["status"], 0),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else None,
)
def test_a_refused_value_reaches_no_output_or_file(run, project, home, arguments, code):
    project.phase("03-billing", "Bill weekly", goal=f"Read from {SECRET} nightly.")
    for flags in ([], ["--json"]):
        result = run(*arguments, *flags)
        assert result[0] == code and PASSWORD not in result[1] + result[2]
    assert files_holding(PASSWORD, home, *project.planning.rglob("MEMORY-RECALL.md")) == []


@pytest.mark.parametrize(("command", "code"), [("recall", 0), ("status", 1), ("doctor", 1), ("sync", 1)])
def test_a_damaged_palace_is_named(run, command, code):
    ledger_file().write_bytes(b"not a database, " * 500)
    result = run(command)
    assert result[0] == code and "damaged" in result[1] + result[2]


def test_a_fault_of_our_own_is_one_line_and_a_logged_traceback(run, monkeypatch):
    monkeypatch.setattr(Palace, "status", lambda self: 1 / 0)
    code, _, err = run("status")
    assert code == 1 and err.count("\n") == 1 and log.path() in err
    assert "ZeroDivisionError" in next(log.read("crash"))["traceback"]


def test_init_switches_hooks_on_and_keeps_the_rest_of_the_file(run, project):
    project.write("config.json", '{\n    "mode": "café",\n    "phasemem": {"Enabled": false, "mirror_kg": false}\n}')
    changed = [json.loads(run("init", "--json")[1])["changed"] for _ in range(2)]
    text = (project.planning / "config.json").read_text()
    assert changed == [[".planning/config.json"], []] and '\n    "mode": "café"' in text
    assert json.loads(text)["phasemem"] == {"enabled": True, "mirror_kg": False}


def test_shared_options_may_come_before_the_command(run, project):
    code, out, _ = run("--if-enabled", "--json", "--set", "enabled=false", "status")
    assert (code, json.loads(out)["status"]) == (0, "disabled")


def test_import_counts_in_the_plural(run, project):
    (project.root / "AGENTS.md").write_text("- Always round tax once.\n")
    assert "0 decisions, 1 pattern, 0 configs, 0 preferences." in run("import")[1]


def test_help_and_version(run):
    assert run("--version") == (0, f"phasemem {__version__}\n", "")
    assert run()[0] == 2 and all(command in run("--help")[1] for command in cli.COMMANDS)
    assert all("--json" in cli.parser_for(command).format_help() for command in cli.COMMANDS)


def test_show_gives_the_exact_bytes_and_streams_are_utf8_in_any_locale(project):
    content = context("Счета хранятся пять лет").replace("\n", "\r\n").encode("utf-16")
    source = project.write("phases/01-invoices/01-CONTEXT.md", content)
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    assert "Счета" in project.json("search", "счета", env=legacy)["items"][0]["text"]
    assert project.run("show", source, env=legacy).stdout == content


def test_a_reader_that_stops_early_is_no_failure(project):
    with subprocess.Popen([*PROGRAM, "--help"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
