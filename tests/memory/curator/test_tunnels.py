"""Another project's words are recalled only on the user's own word, and never reach git."""

import pytest
from kit import Checkout
from palace_kit import call, files_holding, section, sync

ON = {"cross_project_tunnels": True}
OURS = "Webhook signatures are verified against the raw request body"
THEIRS = "Verify webhook signatures on the raw request body, before parsing"
LESSON = "Webhook deliveries arrive twice, so deduplicate by the zebrafish header"
BRIEF = ".planning/phases/02-refunds/MEMORY-RECALL.md"


@pytest.fixture
def bank(tmp_path):
    other = Checkout(tmp_path / "bank")
    other.phase("01-hooks", THEIRS, LESSON, "Vault doors open at nine")
    sync(other)
    return other


@pytest.fixture
def shop(project, bank):
    project.phase("01-payments", OURS, "Carts expire after a week")
    project.phase("02-refunds", "Refunds are full", goal="Deduplicate webhook deliveries.")
    project.commit()
    return project


@pytest.fixture
def joined(shop):
    assert call(shop, "curate", 1, settings=ON).tunnels == 1
    return shop


def abroad(checkout, **settings):
    return section(call(checkout, "recall", 2, settings=settings).text, "From other projects")


def test_nothing_is_opened_or_followed_by_default(shop):
    assert (call(shop, "curate", 1).tunnels, abroad(shop, **ON)) == (0, "")
    call(shop, "curate", 1, settings=ON)
    assert (abroad(shop), call(shop, "tunnels")) == ("", [])
    assert "bank" not in call(shop, "graph")


def test_a_repositorys_config_can_only_ask_until_init_is_run(shop):
    shop.configure(enabled=True, **ON)
    done = call(shop, "curate", 1)
    assert done.tunnels == 0 and "phasemem init" in done.notes[0]
    call(shop, "init")
    assert call(shop, "curate", 1).tunnels == 1
    assert LESSON in abroad(shop)


def test_a_tunnel_has_its_evidence_and_is_seen_from_both_ends(joined, bank):
    [tunnel] = call(joined, "tunnels", settings=ON)
    assert (tunnel.wing, OURS in tunnel.evidence[0].text, THEIRS in tunnel.evidence[1].text) == ("bank", True, True)
    assert "signatures" in tunnel.label
    assert [each.wing for each in call(bank, "tunnels", settings=ON)] == ["shop"]
    assert "wing:bank" in call(joined, "graph", settings=ON)


def test_a_tunnel_is_never_repeated(joined, bank):
    joined.phase("03-payouts", f"{OURS} too")
    again = [(joined, 1), (joined, 3), (bank, 1)]
    assert [call(checkout, "curate", phase, settings=ON).tunnels for checkout, phase in again] == [0, 0, 0]


def test_a_phase_opens_only_a_few(project, bank):
    subjects = ["amber birch cedar", "delta ember fjord", "grove heath inlet", "jetty knoll larch", "marsh oasis quay"]
    for checkout in (bank, project):
        checkout.phase("02-stock", *subjects)
        sync(checkout)
    assert [call(project, "curate", 2, settings=ON).tunnels for _ in range(2)] == [3, 0]


@pytest.mark.parametrize("side", [0, 1])
def test_a_tunnel_whose_evidence_was_reworded_is_opened_again(joined, bank, side):
    checkout, folder, words = [(joined, "01-payments", [OURS]), (bank, "01-hooks", [THEIRS, LESSON])][side]
    checkout.phase(folder, f"{words[0]}, always", *words[1:])
    sync(checkout)
    call(joined, "curate", 1, settings=ON)
    assert len(call(joined, "tunnels", settings=ON)) == 1


def test_recall_names_the_other_project_and_quotes_only_what_bears_and_stands(joined, bank):
    quoted = abroad(joined, **ON)
    assert f"{LESSON} [project bank, phase 01" in quoted and "Vault" not in quoted
    bank.phase("02-once", "Senders guarantee one call. Supersedes phase 1 D-02.")
    sync(bank)
    assert LESSON not in abroad(joined, **ON)


def test_a_brief_that_quotes_another_project_stays_out_of_git(joined):
    for _ in range(2):
        assert LESSON in abroad(joined, **ON)
    assert joined.git("status", "--porcelain") == ""
    assert (joined.planning / "phases/02-refunds/.gitignore").read_text().count("MEMORY-RECALL.md") == 1


def test_a_gitignore_that_is_there_keeps_its_lines(joined):
    joined.write("phases/02-refunds/.gitignore", "*.log")
    abroad(joined, **ON)
    assert joined.git("check-ignore", BRIEF, ".planning/phases/02-refunds/a.log").count("\n") == 2


def test_a_brief_that_git_tracks_quotes_no_other_project(joined):
    abroad(joined)
    joined.commit()
    result = call(joined, "recall", 2, settings=ON)
    assert "zebrafish" not in (joined.root / BRIEF).read_text()
    assert "git rm --cached" in " ".join(result.notes)


def test_forgetting_the_evidence_closes_the_tunnel(joined, bank):
    call(bank, "forget", call(bank, "why", "1 D-01").item.id)
    assert (call(joined, "tunnels", settings=ON), abroad(joined, **ON)) == ([], "")
    assert files_holding("zebrafish", joined.planning) == []


@pytest.mark.parametrize("fault", ["no git", "a torn index"])
def test_a_brief_that_git_may_track_quotes_no_other_project(joined, monkeypatch, tmp_path, fault):
    abroad(joined)
    joined.commit()
    if fault == "no git":
        monkeypatch.setenv("PATH", str(tmp_path))
    else:
        (joined.root / ".git/index").write_text("torn")
    result = call(joined, "recall", 2, settings=ON)
    assert "zebrafish" not in (joined.root / BRIEF).read_text()
    assert "git may track this file" in " ".join(result.notes)
