"""Where settings come from, which one wins, and what the switches do."""

import json
from pathlib import Path

import platformdirs
import pytest
from kit import tree
from palace_kit import PASSWORD, SECRET, call, found, ledger_file, sync

from phasemem import Refused, UsageError, config
from phasemem import home as folders
from phasemem.checkout.project import find_project
from phasemem.config import settings
from phasemem.config.resolving import resolved
from phasemem.config.values import Values
from phasemem.errors import SettingsError


def user_file(**values):
    path = Path(folders.settings_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values))


def layers(project, **flags):
    return config.collect(find_project(str(project.root)), flags)


LAYERS = ["flag", "ours", "alias", "stream", "stream-mempalace", "root", "root-mempalace", "user", "palace"]


@pytest.mark.parametrize("top", LAYERS)
def test_each_layer_beats_all_below_it(project, monkeypatch, top):
    given = {name: name if name in LAYERS[LAYERS.index(top) :] else None for name in LAYERS}
    monkeypatch.setenv("GSD_WORKSTREAM", "mobile")
    monkeypatch.setenv("PHASEMEM_PALACE", given["ours"] or "")
    monkeypatch.setenv("MEMPALACE_PALACE", given["alias"] or "")
    for path, name in (("workstreams/mobile/config.json", "stream"), ("config.json", "root")):
        both = {"phasemem": {"palace": given[name]}, "mempalace": {"palace": given[f"{name}-mempalace"]}}
        project.write(path, json.dumps(both))
    user_file(palace=given["user"])
    assert Path(project.palace(palace=given["flag"]).settings.palace).name == top


def test_a_workstream_inherits_what_it_does_not_set(project):
    project.configure(recall_budget=900, mirror_kg=False)
    project.write("workstreams/mobile/config.json", '{"phasemem": {"recall_budget": 700}}')
    assert project.palace().settings.recall_budget == 900
    project.write("active-workstream", "mobile\n")
    chosen = project.palace().settings
    assert (chosen.recall_budget, chosen.mirror_kg) == (700, False)


def test_gsd_project_has_its_own_settings_and_wing(project, monkeypatch):
    call(project, "save", "Refunds need approval")
    project.write("api/config.json", '{"phasemem": {"recall_budget": 700}}')
    monkeypatch.setenv("GSD_PROJECT", "api")
    assert project.palace().settings.recall_budget == 700
    assert (call(project, "status").wing, found(project, "refunds")) == ("shop-api", "")


def test_a_relative_palace_starts_at_the_root_from_any_folder(project, monkeypatch):
    monkeypatch.chdir(project.planning)
    assert project.configure(palace="store").palace().settings.palace == str(project.root / "store")


CLEAN = '{"note": "café",\n"phasemem": {"enabled": true, "memory_mode": "kg_backend"}}'


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        '{"PhaseMem": {"Enabled": " TRUE ", "Memory-Mode": "KG-Backend"}}',
        '{"phasemem.enabled": "true", "mempalace.memory_mode": "kg_backend"}',
    ],
    ids=range(9),
)
def test_any_encoding_or_spelling_reads_as_the_clean_file(project, content):
    project.write("config.json", content)
    chosen = project.palace().settings
    assert (chosen.enabled, chosen.memory_mode, config.is_on(layers(project))) == (True, "kg_backend", True)


@pytest.mark.parametrize(
    ("key", "value"),
    [("enabled", "perhaps"), ("memory_mode", SECRET), ("recall_budget", 3), ("wing", "../up"), ("palace", 7)],
    ids=["switch", "choice", "number", "wing", "palace"],
)
def test_an_error_names_the_key_and_its_origin_but_not_the_value(project, key, value):
    user_file(**{key: value})
    project.configure()
    with pytest.raises(SettingsError, match=f"{key} in {folders.settings_file()}"):
        project.palace()
    with pytest.raises(SettingsError, match=f"{key} in .planning/config.json") as caught:
        project.configure(**{key: value}).palace()
    assert PASSWORD not in str(caught.value)


@pytest.mark.parametrize("content", ["{", "[]", '{"phasemem": true}', "[" * 100_000], ids=range(4))
def test_a_broken_file_is_named(project, content):
    project.write("config.json", content)
    with pytest.raises(SettingsError, match=r"\.planning/config\.json"):
        project.palace()


def test_a_misspelt_key_is_misuse_in_a_flag_and_a_warning_in_a_file(project):
    with pytest.raises(UsageError, match="did you mean recall_budget"):
        project.palace(recall_budgit=900)
    (note,) = settings.ignored(layers(project.configure(recall_budgit=900)))
    assert "did you mean recall_budget" in note


def test_a_repository_chooses_neither_the_model_nor_a_remote_palace(project, monkeypatch):
    monkeypatch.delenv("PHASEMEM_MODEL")
    assert project.configure(model="./weights").palace().settings.model == settings.DEFAULT_MODEL
    user_file(model="none")
    assert project.palace().settings.model == "none"
    with pytest.raises(SettingsError, match="may not be a remote address"):
        project.configure(palace="postgresql://db.invalid/memory").palace()


@pytest.mark.parametrize(
    ("key", "light"),
    [("enabled", config.is_on), ("deadline_s", config.deadline_s), ("palace", config.palace)],
)
def test_the_hooks_reading_equals_pydantics(project, key, light):
    def outcome(read):
        try:
            return read(layers(project))
        except SettingsError:
            return "error"

    words = ["true", "No", "ON", "y", "f", "1", "0", "1.0", "on.0", "2.5", "1e1", "1_0", "nan", "inf", "٣", "", "~/x"]
    for value in [None, True, False, 0, 1, 1.0, 2, -1, 0.5, 10**6, [], {}, *words]:
        project.configure(**{key: value})
        assert outcome(light) == outcome(lambda read: getattr(settings.load(read), key)), value


@pytest.mark.parametrize("key", Values._fields)
def test_the_values_that_skip_pydantic_equal_its_own(key):
    def outcome(read, layer):
        try:
            return read([layer])
        except (SettingsError, UsageError) as error:
            return str(error)

    for value in [
        None,
        True,
        0,
        1,
        2,
        1.0,
        "No",
        " ON ",
        "y",
        "none",
        "multilingual",
        "a/b",
        "a b\n",
        "\udcff",
        [],
        900,
    ]:
        for layer in (config.Layer("flags", {key: value}, True), config.Layer("a file", {key: value, "x": 1}, False)):
            assert outcome(resolved, layer) == outcome(lambda read: Values(**dict(settings.load(read))), layer), value


@pytest.mark.parametrize("base", [None, "", "/srv/data"])
def test_the_users_folders_are_those_of_platformdirs(monkeypatch, base):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME") if base is not None else ():
        monkeypatch.setenv(name, base)
    assert folders.data_folder() == platformdirs.user_data_dir("phasemem", appauthor=False)
    assert Path(folders.settings_file()).parent == platformdirs.user_config_path("phasemem", appauthor=False)


def test_phasemem_home_holds_everything(project, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PHASEMEM_HOME", str(tmp_path / "memory"))
    call(project, "save", "Refunds need approval")
    assert (tmp_path / "memory/palace/ledger.sqlite3").is_file() and tree(home) == {}


def test_read_only_recalls_and_leaves_the_palace_byte_for_byte(project, monkeypatch):
    source = project.phase("01-invoices", "Invoices are numbered per tenant")
    sync(project)
    project.phase("02-export", "Use CSV", goal="Export each tenant's invoices.")
    monkeypatch.setenv("MEMPALACE_READ_ONLY", "1")
    before = tree(ledger_file().parent)
    with project.palace() as palace:
        assert "numbered per tenant" in palace.recall(2).text
        written = [palace.save("A note"), palace.write_diary("An entry"), *palace.capture(phase=2)]
        assert [each.outcome for each in written] == ["refused"] * 3
        for write in (palace.sync, palace.init, lambda: palace.forget(source)):
            with pytest.raises(Refused, match="read_only"):
                write()
    assert tree(ledger_file().parent) == before


def test_read_only_creates_no_palace(project, home):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    assert call(project, "recall", settings={"read_only": True}).status == "unavailable"
    assert tree(home) == {}


def test_capture_artifacts_off_stops_catch_up_but_not_a_typed_sync(project):
    project.configure(capture_artifacts=False).phase("01-invoices", "Invoices are numbered per tenant")
    hits = call(project, "search", "invoices")
    assert not hits.items and "capture_artifacts is off" in hits.notes[0]
    assert sync(project) == {"filed": 1}


def test_mirror_kg_turned_on_fills_in_the_facts_that_were_missed(project):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    assert call(project, "facts", settings={"mirror_kg": False}) == []
    assert [(fact.subject, fact.predicate) for fact in call(project, "facts")] == [("01-invoices", "decided")]


def test_a_settings_file_that_links_out_of_the_project_is_not_followed(project, tmp_path):
    (tmp_path / "outside.json").write_text("{}")
    (project.planning / "config.json").unlink()
    (project.planning / "config.json").symlink_to(tmp_path / "outside.json")
    with pytest.raises(SettingsError, match="leads out of the project"):
        project.palace()


@pytest.mark.parametrize(
    ("value", "expected"), [("true", True), ("1", True), ("no", False), ("off", False), ("", False)]
)
def test_what_counts_as_ci(monkeypatch, value, expected):
    monkeypatch.setenv("CI", value)
    assert config.is_ci() is expected
