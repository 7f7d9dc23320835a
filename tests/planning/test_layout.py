"""Where phases live, what their names mean, which one is meant, and in what order they came."""

import os

import pytest

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.model import Phase
from phasemem.planning import layout, order, reader
from phasemem.planning.choose import choose_phase
from phasemem.planning.syntax import names


def scan(checkout, subproject=""):
    return layout.scan(Project(str(checkout.root), subproject))


def choose(checkout, typed, workstream=""):
    found = Project(str(checkout.root), workstream=workstream)
    return choose_phase(found, layout.scan(found), typed)


@pytest.mark.parametrize(
    ("name", "number", "slug"),
    [
        ("03-api", "03", "api"),
        ("02.1-hotfix", "02.1", "hotfix"),
        ("12A-tax", "12A", "tax"),
        ("02.1b-hotfix", "02.1b", "hotfix"),
        ("01a-tax", "01a", "tax"),
        ("104-tax", "104", "tax"),
        ("v1.2-01-tax", "01", "tax"),
        ("CK-01-foundation", "01", "foundation"),
        ("phase-4-tax", "4", "tax"),
        ("05-订单", "05", "订单"),
        ("02-01-tax", "02-01", "tax"),
        ("06-2fa-login", "06", "2fa-login"),
        ("07-12-factor", "07", "12-factor"),
        ("08", "08", ""),
        ("notes", "", "notes"),
    ],
)
def test_folder_name_gives_number_and_slug(name, number, slug):
    assert names.split_folder(name) == (number, slug)


def test_numbers_compare_by_value():
    ordered = ["2", "02.1", "2.1b", "2.2", "2.10", "2A", "2b", "10", "100"]
    assert sorted(ordered[1::2] + ordered[::2], key=names.number_key) == ordered
    assert names.number_key("02.01a") == names.number_key("2.1A")


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        ("context", "03-CONTEXT.md CONTEXT.md 03-context.MD"),
        ("plan", "03-01-PLAN.md 03-01-summary-page-PLAN.md 03-PLAN.md PLAN.md 03-PLAN-1.md 03-01-API-plan.md"),
        ("summary", "03-01-SUMMARY.md 03-01-plan-picker-SUMMARY.md SUMMARY.md 03-Summary.md"),
        ("uat", "03-UAT.md 03-HUMAN-UAT.md"),
        ("verification", "03-VERIFICATION.md"),
        ("learnings", "03-LEARNINGS.md"),
        (None, "03-RESEARCH.md 03-DISCUSSION-LOG.md MEMORY-RECALL.md 03-PLAN.md.bak .03-PLAN.md deferred-items.md"),
    ],
)
def test_file_name_gives_kind(kind, files):
    assert {name: names.artifact_kind(name) for name in files.split()} == dict.fromkeys(files.split(), kind)


@pytest.mark.parametrize(
    ("place", "kind", "number", "workstream", "archived"),
    [
        ("phases/02-cart", "phase", "02", "", False),
        ("Phases/SHOP-02-cart", "phase", "02", "", False),
        ("phases/cart", "phase", "", "", False),
        ("phases/02-debug", "phase", "02", "", False),
        ("phases/archive/02-cart", "phase", "02", "", True),
        ("milestones/v1.0-phases/02-cart", "phase", "02", "", True),
        ("milestones/2026.7.1-phases/02-cart", "phase", "02", "", True),
        ("milestones/v0.1.0-alpha-phases/02-cart", "phase", "02", "", True),
        ("milestones/gift-cards-phases/02-cart", "phase", "02", "", True),
        ("milestones/v1.0/02-cart", "phase", "02", "", True),
        ("milestones/v1.0/02.1b-debug", "phase", "02.1b", "", True),
        ("milestones/v1.0/02-debug", "phase", "02", "", True),
        ("milestones/v1.0/02-moon-phases", "phase", "02", "", True),
        ("workstreams/mobile/phases/02-cart", "phase", "02", "mobile", False),
        ("workstreams/mobile/milestones/v1.0-phases/02-cart", "phase", "02", "mobile", True),
        ("milestones/ws-mobile-app-2026-03-01/phases/02-cart", "phase", "02", "mobile-app", True),
        ("phases-archive/02-cart", "phase", "02", "", True),
        ("archive/prototype/phases/02-cart", "phase", "02", "", True),
        ("quick/260301-a1b-typo", "quick", "260301-a1b", "", False),
        ("quick/7-typo", "quick", "7", "", False),
        ("milestones/v1.0-quick/7-typo", "quick", "7", "", True),
    ],
)
def test_every_place_is_scanned(project, place, kind, number, workstream, archived):
    source = project.write(f"{place}/CONTEXT.md", "text")
    [folder] = scan(project).folders
    phase = folder.phase
    assert (phase.kind, phase.number, phase.workstream, phase.archived) == (kind, number, workstream, archived)
    assert (phase.dir, [each.source for each in folder.artifacts]) == (f".planning/{place}", [source])


def test_look_alikes_are_not_phases(project):
    for path in ("research/SUMMARY.md", "todos/phases/01-x/PLAN.md", "phases/.old/PLAN.md", "phases/PLAN.md"):
        project.write(path, "text")
    assert {folder.phase.kind for folder in scan(project).folders} == {"file"}


def test_quick_task_inside_a_phase_is_its_own_and_does_not_finish_it(project):
    project.phase("02-cart")
    project.write("phases/02-cart/plans/01-PLAN.md", "text")
    project.write("phases/02-cart/260301-a1b-typo/SUMMARY.md", "text")
    assert [
        (f.phase.kind, f.phase.date, f.phase.finished, [a.name for a in f.artifacts]) for f in scan(project).folders
    ] == [
        ("quick", "2026-03-01", True, ["SUMMARY.md"]),
        ("phase", None, False, ["02-CONTEXT.md", "plans/01-PLAN.md"]),
    ]


def test_quick_task_has_no_impossible_date(project):
    project.write("quick/261939-a1b-typo/PLAN.md", "text")
    assert [folder.phase.date for folder in scan(project).folders] == [None]


def test_debug_notes_are_found_open_or_resolved(project):
    for path in ("debug/hang.md", "debug/resolved/leak.md", "debug/trace.log", "debug/MEMORY-RECALL.md"):
        project.write(path, "text")
    found = [(f.phase.kind, f.phase.name, f.phase.archived) for f in scan(project).folders]
    assert found == [("debug", "hang", False), ("debug", "leak", True)]


def test_subprojects_keep_apart(project):
    project.phase("01-root")
    project.phase("billing/phases/01-tax")
    project.write("billing/ROADMAP.md", "")
    assert [phase.name for phase in scan(project).phases] == ["01-root"]
    assert [phase.dir for phase in scan(project, "billing").phases] == [".planning/billing/phases/01-tax"]


@pytest.mark.parametrize("link", ["phases", "phases/02-cart", "phases/02-cart/02-CONTEXT.md"])
def test_link_out_of_the_project_is_named_and_not_followed(project, tmp_path, link):
    project.phase("02-cart")
    (project.planning / link).rename(tmp_path / "outside")
    (project.planning / link).symlink_to(tmp_path / "outside")
    found = scan(project)
    listed = [*found.barred, *((a.source, a.barred) for folder in found.folders for a in folder.artifacts)]
    assert listed == [(f".planning/{link}", layout.LEADS_OUT)]


@pytest.mark.parametrize("target", ["docs", ".planning-shared"])
def test_link_within_the_project_is_followed_once(project, target):
    project.phase("02-cart")
    (project.planning / "phases").rename(project.root / target)
    (project.planning / "phases").symlink_to(project.root / target)
    (project.planning / "loop").symlink_to(project.planning)
    assert [phase.dir for phase in scan(project).phases] == [".planning/phases/02-cart"]


def test_name_that_is_not_utf8_is_reported(project):
    project.write("phases/" + os.fsdecode(b"02-caf\xe9") + "/CONTEXT.md", "text")
    assert scan(project).barred == ((".planning/phases/02-caf?", "its name is not valid UTF-8; rename it"),)


PLACES = (
    "milestones/v1.0-phases/02-login",
    "phases/SHOP-02-cart",
    "phases/02.1-hotfix",
    "phases/12A-tax",
    "workstreams/mobile/phases/02-push",
)


@pytest.fixture
def shop(project):
    for place in PLACES:
        project.phase(place, f"Chosen in {place}")
    return project


def test_archiving_neither_loses_nor_repeats_a_decision(shop):
    def decisions():
        texts = [(shop.root / a.source).read_text("utf-8") for f in scan(shop).folders for a in f.artifacts]
        return sorted(e.text for text in texts for e in reader.read("context", text).excerpts if e.label)

    before = decisions()
    shop.archive("v1.1", "SHOP-02-cart")
    assert before == decisions() == sorted(f"**D-01:** Chosen in {place}" for place in PLACES)


@pytest.mark.parametrize(
    ("typed", "workstream", "place"),
    [
        *((typed, "", 1) for typed in ("2", "02", "SHOP-02", "phase 2", "shop-02-CART", "SHOP-02-cart/")),
        ("2.1", "", 2),
        ("12a", "", 3),
        (None, "", 3),
        ("2", "mobile", 4),
        (None, "mobile", 4),
        ("02-login", "", 0),
        (".planning/milestones/v1.0-phases/02-login/", "", 0),
        ("milestones/v1.0-phases/02-login", "", 0),
        (".planning\\phases\\12A-tax", "", 3),
    ],
)
def test_phase_is_chosen_by_number_name_or_path(shop, typed, workstream, place):
    assert choose(shop, typed, workstream).dir == f".planning/{PLACES[place]}"


@pytest.mark.parametrize(
    ("typed", "workstream", "message"),
    [
        ("9", "", "no live phase 9"),
        ("12A", "mobile", "no live phase 12A"),
        ("2", "web", "no workstream web"),
        ("../elsewhere", "", "not a phase folder"),
    ],
)
def test_unknown_phase_is_explained(shop, typed, workstream, message):
    with pytest.raises(NotFound, match=message):
        choose(shop, typed, workstream)


def test_repeated_live_number_lists_the_candidates(shop):
    shop.phase("02-wishlist")
    with pytest.raises(NotFound, match=r"ambiguous.*02-wishlist.*SHOP-02-cart"):
        choose(shop, "2")


def test_number_never_means_a_shipped_phase(project):
    project.phase(PLACES[0])
    with pytest.raises(NotFound, match=r"no live phase 2.*02-login"):
        choose(project, "2")
    project.write("ROADMAP.md", "### Phase 2: Returns\n**Goal**: Take goods back\n")
    planned = choose(project, "2")
    assert (planned.dir, planned.title) == ("", "Returns")


def test_state_names_the_default_phase(shop):
    shop.write("STATE.md", "Phase: 2.1 of 12 (Hotfix)\n")
    assert choose(shop, None).name == "02.1-hotfix"


@pytest.mark.parametrize(
    ("path", "text", "archived"),
    [
        ("STATE.md", "milestone: v2.0\nstatus: executing\n", False),
        ("STATE.md", "milestone: v2.0\nstatus: shipped\n", True),
        ("STATE.md", "milestone: v3.0\n", True),
        ("milestones/v2.0-ROADMAP.md", "", True),
    ],
)
def test_milestone_in_hand_is_live_under_milestones(project, path, text, archived):
    project.finish("milestones/v2.0-phases/01-cart")
    project.phase("milestones/v2.0-phases/02-tax")
    project.write("STATE.md", "milestone: v2.0\n")
    project.write(path, text)
    assert [phase.archived for phase in scan(project).phases] == [archived, archived]


def dated(spec):
    """A phase from `place/name`, or from `place/name@month`. The places `web` and `app` are workstreams."""
    path, _, month = spec.partition("@")
    place, name = path.split("/")
    kind, stream = place if place in ("quick", "debug") else "phase", place if place in ("web", "app") else ""
    date = f"2026-{month}-01" if month else None
    return Phase(name, path, kind, names.split_folder(name)[0], stream, place.startswith("v"), date=date)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param("phases/2@05 phases/2.1@01 phases/2A phases/10@02", id="numbers over dates"),
        pytest.param("v1/1@01 phases/2@04 v1/3@02", id="an unarchived phase keeps its place"),
        pytest.param("vz/1@01 vz/2@02 va/1@03 va/2@04 phases/1", id="restarts by date"),
        pytest.param("v1.2/1 v1.10/1 phases/1", id="restarts by name without dates"),
        pytest.param("v1/8@01 v1/9@02 phases/1@03", id="restart without a repeat"),
        pytest.param("v1/1@02 v1/2@03 v2/1@01 v2/2@05 v2/3@06", id="one mistyped date"),
        pytest.param("web/1@01 app/1@02 web/2@03 app/2@04", id="workstreams interleave"),
        pytest.param("phases/1@01 quick/7@02 phases/2@03 debug/hang@04 phases/3", id="asides by date"),
        pytest.param("phases/1-b@01 phases/1-a@02", id="one number twice in a folder"),
    ],
)
def test_order_is_that_of_events(history):
    phases = [dated(spec) for spec in history.split()]
    assert order.in_order(phases) == order.in_order(reversed(phases)) == phases
