"""Every form of phase id: in flags, folders, STATE.md, ROADMAP.md and text."""

import json

import pytest
from layout_kit import FOLDERS, STATES

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.model import Phase
from phasemem.planning import layout, order, reader, roadmap, state
from phasemem.planning.choose import choose_phase
from phasemem.planning.directory import Directory
from phasemem.planning.syntax import names, references

BEYOND_GSD = {
    "bracket": (
        ["CK.01-01-base", "CK.02-01-cart", "CK.02-01.01-fix"],
        {"[CK.01] 01": 0, "CK.02-01": 1, "ck.2-1": 1, "1.1": 2, "1": None, "CK.03-01": None},
    ),
    "custom": (
        ["AUTH-login", "CK-PAY-cards", "search-box-search"],
        {"AUTH": 0, "phase auth": 0, "PAY": 1, "CK-PAY": 1, "search-box": 2, "AUT": None, "(": None},
    ),
}


def choose(project, typed=None):
    found = Project(str(project.root))
    return choose_phase(found, layout.scan(found), typed)


def make(project, *folders):
    for folder in folders:
        project.write(f"phases/{folder}/.gitkeep", "")


def phase(name, **details):
    return Phase(name, f"phases/{name}", number=names.split_folder(name)[0], **details)


@pytest.mark.parametrize(("folders", "meanings"), (FOLDERS | BEYOND_GSD).values(), ids=FOLDERS | BEYOND_GSD)
def test_typed_id_finds_its_folder(project, folders, meanings):
    make(project, *folders)
    for typed, at in meanings.items():
        if at is None:
            with pytest.raises(NotFound):
                choose(project, typed)
        else:
            assert choose(project, typed).name == folders[at], typed


@pytest.mark.parametrize(("text", "number"), STATES.items())
def test_state_names_the_phase(project, text, number):
    project.write("STATE.md", text)
    assert state.current_phase(Project(str(project.root))) == number


@pytest.mark.parametrize(
    ("text", "folders"),
    [
        ("Phase: 2-01 (Cart)", "02-01-cart 02-02-tax"),
        ("---\ncurrent_phase: 2\n---\nPhase: 2-01 (Cart)", "02-01-cart 02-02-tax"),
        ("Phase: 2", "02-02-tax 02-01-cart 03-01-ship"),
        ("Phase: 02-01", "02-cart 02.1-fix 03-tax"),
        ("Phase: [CK.01] 02 (Cart)", "CK.01-02-cart CK.02-02-tax"),
        ("milestone: v2.0\nPhase: 01", "CK.02-01-cart CK.01-01-base CK.02-02-tax"),
        ("Phase: AUTH (Login)", "AUTH-login PAY-cards"),
        ("Phase: shop-02", "SHOP-02-cart SHOP-03-tax"),
        ("", "02-cart 00-spike 999.1-idea"),
        ("", "CK.02-01-cart CK.01-09-base CK.999-01-idea"),
    ],
)
def test_phase_in_hand_is_the_first_folder(project, text, folders):
    make(project, *folders.split())
    project.write("STATE.md", text)
    assert choose(project).name == folders.split()[0]


def test_phase_in_hand_is_of_the_open_milestone(project):
    make(project, "01-new", "07-shipped", "09-later")
    project.write("STATE.md", "milestone: v2.0\n")
    project.write("ROADMAP.md", "## v1.0\n### Phase 7: A\n## v2.0\n### Phase 1: B\n## v2.0.1\n### Phase 9: C\n")
    assert choose(project).name == "01-new"


def test_declared_convention_decides_a_lone_folder_and_a_change_is_noticed(project):
    make(project, "02-12-tax")
    scans = layout.Scans()
    assert scans.scan(Project(str(project.root))).phases[0].number == "02"
    project.write("config.json", json.dumps({"phase_id_convention": "milestone-prefixed"}))
    assert scans.scan(Project(str(project.root))).phases[0].number == "02-12"


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("### Phase 2-01: Tax", "02-1"),
        ("### Phase 2-01.1 (INSERTED): Tax", "2-01.1"),
        ("### Phase CK-03: Tax", "3"),
        ("### [CK] Phase 2-01: Tax", "2-01"),
        ("### [CK.02] 01: Tax", "CK.02-01"),
        ("- [ ] **[CK.02] Phase 01: Tax** - soon", "1"),
        ("### Phase AUTH-FLOW: Tax", "auth-flow"),
    ],
)
def test_roadmap_entry_by_any_id(project, line, wanted):
    project.write("ROADMAP.md", f"{line}\n### Phase 2.1: Other\n### Phase 2: Other\n")
    assert roadmap.roadmap_entry(Project(str(project.root)), "", wanted).title == "Tax"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Phase 2-01 D-04", "2-01:tight"),
        ("as 2-01 D-04 says", "2-01:tight"),
        ("D-04 (Phase 2-12)", "2-12:tight"),
        ("`02-01-CONTEXT.md` D-04", "02-01:tight"),
        ("02-01-SUMMARY.md D-04", "02:tight"),
        ("02-01-03-SUMMARY.md D-04", "02-01:tight"),
        ("Phases 3-5 D-04", "3-5:loose"),
        ("Phase 06-2fa keeps D-04", "06:loose"),
        ("Phase CK-03 D-04", "CK-03:tight"),
        ("[CK.02] 01 D-04", "CK.02-01:tight"),
        ("D-04 from Phase [CK.02] 01-03", "CK.02-01:tight"),
        ("CK.02-01-CONTEXT.md D-04", "CK.02-01:tight"),
        ("Phase AUTH's D-04", "AUTH:tight"),
        ("Phase CONTEXT D-04", ":loose"),
        ("Phase D-04", ":loose"),
        ("this phase AUTH-01 needs D-04", ":loose"),
    ],
)
def test_text_keeps_the_id_as_written(text, expected):
    assert [f"{each.phase}:{each.bond}" for each in references.find_references(text)] == [expected]


def test_requires_takes_every_form():
    entries = "[02-01-tax, CK.02-01-tax, AUTH-login, {phase: PAY}, Phase CK-03, AUTH-01, API]"
    outline = reader.read("summary", f"---\nrequires: {entries}\n---\n").outline
    assert outline.requires == ("02-01", "CK.02-01", "AUTH", "PAY", "CK-03")


@pytest.mark.parametrize(
    ("folders", "mention", "meant"),
    [
        ("02-cart 02.1-fix", "2-01", "2"),
        ("02-cart", "7-02", "7"),
        ("02-01-cart", "2-01-03", "2-01"),
        ("02-01-cart 02-old", "2-05", "2-05"),
        ("02-01-cart 01-old", "1-03", "1"),
        ("02-01-cart", "3-01-02", "3-01"),
        ("CK-01-cart", "CK-02", "02"),
        ("01-cart", "SC-1", "SC-1"),
    ],
)
def test_mention_is_settled_against_the_phases_that_exist(folders, mention, meant):
    assert Directory(map(phase, folders.split())).settled(mention) == meant


def test_order_holds_for_every_form():
    for history in (
        [phase(name) for name in ("02-01-a", "02-01.1-a", "02-01-01-a", "02-02-a", "10-01-a")],
        [phase(name) for name in ("CK.01-02-a", "CK.02-01-a", "CK.999-01-a")],
        [phase("01-a", date="2026-01-01"), phase("PAY-a", date="2026-02-01"), phase("AUTH-a", date="2026-03-01")],
        [phase("999.2-done", date="2026-01-01", finished=True), phase("02-a"), phase("999.1-a", date="2026-01-01")],
    ):
        assert order.in_order(reversed(history)) == history
