"""What was written against a release keeps working, and what was stored with one opens whole."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
import surface
from kit import texts

from phasemem import __version__

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


def test_the_public_surface_only_grows():
    promised, current = surface.promised(), surface.surface()
    assert sorted(promised - current) == [], "a program written against a release would break"
    assert sorted(current - promised) == [], "this is new; run make docs to promise it"


def test_this_version_has_its_fixtures():
    assert __version__ in [release.name for release in RELEASES], "run scripts/keep_release.py"


def records(lines):
    """Without what a later version may derive or number differently."""
    return [record for record in map(json.loads, lines) if record["type"] not in ("phasemem-export", "fact", "end")]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("stored_as", ["palace", "export"])
def test_what_a_release_stored_opens_whole(project, tmp_path, release, stored_as):
    lines = (release / "export.jsonl").read_text(encoding="utf-8").splitlines()
    (tmp_path / "palace").mkdir()
    if stored_as == "palace":
        shutil.copy(release / "ledger.sqlite3", tmp_path / "palace")
    with project.palace(palace=tmp_path / "palace", wing="bikes") as palace:
        if stored_as == "export":
            assert palace.import_export(lines, apply=True).refusals == ()
        now = records(palace.export())
        assert [old for old in records(lines) if not any(old.items() <= new.items() for new in now)] == []
        versions = [record for record in records(lines) if record["type"] == "version"]
        assert len(versions) > 12
        for version in versions:
            content = palace.show(version["drawer"], version=version["hash"]).content
            assert hashlib.sha256(content).hexdigest() == version["hash"]
        assert texts(palace.search("押金")) == ["押金按月退还"]
        assert palace.why("3 D-01").replaced_by[0].new.text.startswith("Money is stored in tenths")
        assert palace.why("2 D-02").status == "superseded"
        assert [entry.text for entry in palace.read_diary(agent="reflection")] == ["Round once, on the total."]
        assert [each.summary for each in palace.handoffs(everything=True)] == ["Finish the credit notes."]
        if release.name != "0.1.0":
            assert [link.reason for link in palace.why("2 D-01").replaced_by] == ["By month."]
            assert [item.kind for item in palace.search("scooters").items] == ["rejected"]
        assert not any("on paper" in text or "be forgotten" in text for text in texts(palace.search("paper forgotten")))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_palace_that_may_not_be_upgraded_is_read_as_it_is(project, tmp_path, release):
    (tmp_path / "palace").mkdir()
    ledger = Path(shutil.copy(release / "ledger.sqlite3", tmp_path / "palace"))
    with project.palace(palace=ledger.parent, wing="bikes", read_only=True) as palace:
        assert palace.why("2 D-02").status == "superseded"
        assert len(records(palace.export())) > 12
    assert ledger.read_bytes() == (release / "ledger.sqlite3").read_bytes()
