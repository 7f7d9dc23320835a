"""`.pi/mempalace.json`, the `MEMPALACE_*` variables and `mempalace.yaml`."""

import json

import pytest
from kit import tree
from palace_kit import call, ledger_file

from phasemem import config
from phasemem.checkout.project import find_project
from phasemem.config import pi_config, yaml_config
from phasemem.errors import SettingsError


def pi_file(project, content):
    path = project.root / pi_config.PI_FILE
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps({"version": 1, **content}))
    return path


def layers(project):
    return config.collect(find_project(str(project.root)), {})


def from_yaml(project, text):
    (project.root / "mempalace.yaml").write_text(text)
    return project.palace().settings, yaml_config.layer(find_project(str(project.root)), [])[1]


def test_every_key_of_the_file(project):
    project.configure()
    switches = dict.fromkeys(("readOnly", "handoff", "recall", "disabled"), True)
    pi_file(project, {"palace": " store ", "rooms": ["kilns"], **switches})
    got = project.palace().settings
    assert got.enabled and got.read_only and got.handoff and got.recall_each_turn and got.disabled
    assert (got.palace, got.rooms) == (str(project.root / "store"), ("kilns",))


@pytest.mark.parametrize(
    "content",
    [
        *("", "{", "[]", "{}", '{"version": 2}', '{"version": true}', '{"version": "1"}'),
        *({"colour": "teal"}, {"readOnly": "teal"}, {"readonly": True}, {"palace": " "}, {"palace": None}),
        *({"rooms": "teal"}, {"rooms": [""]}, {"rooms": ["teal"] * 17}, {"rooms": ["teal" * 17]}),
    ],
    ids=str,
)
def test_a_faulty_file_is_refused_whole_without_a_value_or_a_path(project, content):
    pi_file(project, content)
    with pytest.raises(SettingsError, match=r"\.pi/mempalace\.json") as refusal:
        project.palace()
    assert "teal" not in str(refusal.value) and str(project.root) not in str(refusal.value)
    assert not config.offers_tools(layers(project))


def test_an_untrusted_projects_files_are_not_read(project, monkeypatch):
    pi_file(project, {"readOnly": True})
    monkeypatch.setenv("_PHASEMEM_PI", "untrusted")
    got, _ = from_yaml(project, "autosave:\n  threshold: 3\n")
    assert (got.read_only, got.save_reminder_every) == (False, 15)


def test_init_in_pi_never_overwrites_the_file(project, monkeypatch):
    monkeypatch.setenv("_PHASEMEM_PI", "trusted")
    assert pi_config.PI_FILE in call(project, "init").changed
    path = pi_file(project, '{ "version": 1,   "handoff": true }')
    call(project, "init")
    assert path.read_text() == '{ "version": 1,   "handoff": true }'


@pytest.mark.parametrize(("value", "is_on"), [("1", True), ("true", True), (" TRUE ", True), ("0", False), ("", False)])
def test_a_switch_that_is_present_overrides_the_file(project, monkeypatch, value, is_on):
    pi_file(project, dict.fromkeys(("readOnly", "handoff", "recall", "disabled"), not is_on))
    for name in pi_config.ENVIRONMENT_SWITCHES.values():
        monkeypatch.setenv(name, value)
    got = project.palace().settings
    for key in pi_config.ENVIRONMENT_SWITCHES:
        assert getattr(got, key) == config.switch(layers(project), key) == is_on


def test_blank_values_count_as_unset(project, monkeypatch):
    pi_file(project, {"rooms": [], "palace": "store"})
    monkeypatch.setenv("MEMPALACE_PALACE", " ")
    monkeypatch.setenv("MEMPALACE_ROOMS", " , ")
    assert (project.palace().settings.rooms, project.palace().settings.palace) == ((), str(project.root / "store"))
    monkeypatch.setenv("MEMPALACE_ROOMS", "kilns, ,glazes")
    assert project.palace().settings.rooms == ("kilns", "glazes")


def test_rooms_lead_the_wake_up(project):
    call(project, "save", "The kiln cools overnight.", room="kilns-east")
    call(project, "save", "Crates stack four high.", room="decisions")
    assert call(project, "wake_up").items[0].room == "decisions"
    pi_file(project, {"rooms": [" Kilns "]})
    assert call(project, "wake_up").items[0].room == "kilns-east"


def test_the_yaml_keys_and_what_overrides_them(project, monkeypatch, home):
    text = (
        "rooms: [{name: theirs}]\nautosave: {threshold: 4}\ncompaction: {pre_ingest: false, timeout_ms: 1500}\n"
        "palace: {dir: docs}\nlogging: {level: debug, file: ~/.pi/agent/memory.log}\nruntime: {python_override: x}\n"
    )
    got, warnings = from_yaml(project, text)
    assert (got.save_reminder_every, got.catch_up_before_compaction, got.compaction_deadline_s) == (4, False, 1.5)
    assert (got.mine_dir, got.log_level) == (str(project.root / "docs"), "debug")
    assert got.log_file == str(home / ".pi/agent/memory.log") and warnings == []
    monkeypatch.setenv("MEMPALACE_AUTOSAVE_DISABLE", "true")
    monkeypatch.setenv("MEMPAL_DIR", str(home))
    monkeypatch.setenv("MEMPALACE_LOG_LEVEL", "error")
    got = project.palace().settings
    assert (got.save_reminder_every, got.mine_dir, got.log_level) == (0, str(home), "error")


def test_autosave_can_be_switched_off_in_yaml(project):
    assert from_yaml(project, "autosave: {enabled: false, threshold: 4}\n")[0].save_reminder_every == 0


@pytest.mark.parametrize(
    "text",
    [
        *("autosave: {threshold: often}", "autosave: {enabled: 3}", "compaction: {timeout_ms: -1}"),
        *("palace: {dir: ..}", "logging: {file: ~/.profile}", "logging: {file: ../other.log}"),
        *("autosave: false", "autosave: [unclosed"),
    ],
)
def test_a_wrong_yaml_value_warns_and_takes_its_default(project, text):
    usual = project.palace().settings
    got, warnings = from_yaml(project, text)
    assert got == usual and len(warnings) == 1


@pytest.mark.parametrize("named_in", ["file", "environment"])
def test_an_official_mempalace_is_never_written(project, tmp_path, monkeypatch, named_in):
    theirs = tmp_path / "theirs"
    theirs.mkdir()
    (theirs / "chroma.sqlite3").write_bytes(b"their own")
    if named_in == "file":
        pi_file(project, {"palace": "../theirs"})
    else:
        monkeypatch.setenv("MEMPALACE_PALACE", str(theirs))
    assert config.winner(layers(project), "mempalace_palace").values["mempalace_palace"] == str(theirs)
    assert call(project, "save", "The kiln cools overnight.").outcome == "filed"
    assert tree(theirs) == {"chroma.sqlite3": b"their own"} and ledger_file().exists()


def test_a_project_with_no_planning_folder_is_switched_on_in_the_users_own_list(project):
    (project.planning / "config.json").unlink()
    project.planning.rmdir()
    assert not config.is_on(layers(project))
    call(project, "install", "pi")
    assert config.is_on(layers(project)) and list(tree(project.root)) == [".pi", ".pi/settings.json"]


def test_installing_into_pi_keeps_the_users_settings(project):
    path = project.root / ".pi" / "settings.json"
    path.parent.mkdir()
    path.write_text('{\n\t"packages": ["npm:other"],\n\t"theme": "dark"\n}')
    before = tree(project.root)
    assert call(project, "install", "pi", dry_run=True).changed and tree(project.root) == before
    call(project, "install", "pi")
    assert len(json.loads(path.read_text())["packages"]) == 2
    call(project, "uninstall", "pi")
    assert tree(project.root) == before


def test_installing_into_a_claude_code_that_is_not_there_changes_nothing(project, home):
    before = tree(project.root)
    assert "put claude on PATH" in project.json("install", "claude", code=1, env={"PATH": str(home)})["error"]
    assert tree(project.root) == before and tree(home) == {}
