"""Export and import."""

import hashlib
import json

import postgres_kit
import pytest
from kit import Checkout, context, tree
from palace_kit import PASSWORD, SECRET, backdate, call, found, rows, sync

from phasemem.errors import Refused

globals().update(postgres_kit.FIXTURES)


@pytest.fixture
def shop(project):
    """A wing with every type of record."""
    project.phase("01-billing", "Invoices are kept for ten days.")
    sync(project)
    backdate("2026-01-01T00:00:00Z")
    project.phase("01-billing", "Invoices are kept for thirty days.", "Refunds need approval.", "Totals are in cents.")
    project.finish("01-billing", "An invoice mailer")
    project.write("phases/02-archive/02-CONTEXT.md", context("Größe 東京 goes to cold storage.").encode("utf-16"))
    unwanted, deleted = project.plan("01-billing", "Feed the wombat."), project.plan("02-archive", "Shred the drafts.")
    with project.palace() as palace:
        palace.save("The quokka printer\u2028jams.\r\n", rationale="it is old")
        palace.supersede("1 D-01", "2 D-01")
        palace.supersede(*(palace.save(f"Stamps cost {cents} cents.", room="decisions").id for cents in (80, 90)))
        palace.forget(unwanted)
        palace.forget(palace.search("refunds").items[0].id)
        (project.root / deleted).unlink()
        palace.curate(1)
        for text in ("Monday.", "Tuesday.", "Wednesday."):
            palace.write_diary(text, agent="ada")
        palace.push_handoff("Finish the mailer", agent="ada", blockers=["no stamps"])
    return project


def exported(checkout, **settings):
    return list(call(checkout, "export", settings=settings))


def resealed(lines, old, new):
    """An export as a palace with no guard would have written it."""
    records = [json.loads(line.replace(old, json.dumps(new)[1:-1])) for line in lines[1:-1]]
    for record in records:
        if record.get("encoding") == "utf-8":
            record["hash"] = hashlib.sha256(record["content"].encode()).hexdigest()
    body = [json.dumps(record) + "\n" for record in records]
    end = {"type": "end", "records": len(body), "sha256": hashlib.sha256("".join(body).encode()).hexdigest()}
    return [lines[0], *body, json.dumps(end)]


@pytest.mark.parametrize("kind", postgres_kit.BOTH)
def test_there_and_back_gives_the_same_bytes(shop, tmp_path, request, kind):
    first = shop.run("export").stdout
    types = {json.loads(line)["type"] for line in first.splitlines()}
    assert types >= {"phase", "drawer", "version", "fact", "forgotten", "verdict", "pruning", "handoff"}
    assert b"ten days" in first and b'"base64"' in first and b"wombat" not in first
    there = request.getfixturevalue("server").new_database() if kind == "postgres" else str(tmp_path / "there")
    carried, bare = first, Checkout(tmp_path / "bare")
    for checkout, place in ((shop, there), (bare, str(tmp_path / "back"))):
        checkout.json("import", "-", "--apply", input=carried, env={"PHASEMEM_PALACE": place})
        carried = checkout.run("export", env={"PHASEMEM_PALACE": place}).stdout
        assert carried == first
        settings = {"palace": place}
        assert found(checkout, "wombat refunds shred", settings=settings) == ""
        assert "thirty" not in found(checkout, "thirty", settings=settings)
        assert "東京" in found(checkout, "storage", settings=settings)
        assert call(checkout, "read_diary", settings=settings) == call(shop, "read_diary")
    assert call(shop, "recall", 2, settings={"palace": there}).text == call(shop, "recall", 2).text


def test_a_preview_writes_nothing_and_counts_truly(shop, tmp_path):
    lines, other, place = exported(shop), Checkout(tmp_path / "other"), {"palace": tmp_path / "none"}
    before = rows(), tree(tmp_path)
    previews = [call(other, "import_export", lines, settings=settings).added for settings in ({}, place)]
    assert (rows(), tree(tmp_path)) == before
    assert previews == [call(other, "import_export", lines, apply=True).added] * 2


def test_a_file_outside_every_phase_is_not_counted_as_one(project, tmp_path):
    project.phase("01-billing", "Invoices are kept for ten days.")
    project.write("PROJECT.md", "# Shop\n\nIt sells stamps.\n")
    sync(project)
    added = call(Checkout(tmp_path / "other"), "import_export", exported(project)).added
    assert (added["phase"], added["drawer"]) == (1, 2)


def test_importing_twice_changes_nothing(shop, tmp_path):
    lines, other = exported(shop), Checkout(tmp_path / "other")
    first = call(other, "import_export", lines, apply=True)
    before, second = rows(), call(other, "import_export", lines, apply=True)
    assert (second.added, second.unchanged, rows()) == ({}, first.added, before)


def test_what_was_forgotten_goes_from_a_palace_that_caught_up_first(shop, tmp_path):
    lines, place = exported(shop), {"palace": tmp_path / "there"}
    assert "wombat" in found(shop, "wombat", settings=place)
    call(shop, "curate", 1, settings=place)
    assert call(shop, "import_export", lines, apply=True, settings=place).added["tombstone"] == 1
    assert found(shop, "wombat refunds", history=True, settings=place) == ""
    assert call(shop, "read_diary", phase=1, settings=place) == call(shop, "read_diary", phase=1)


def test_an_older_export_does_not_revive_a_forgotten_artifact(shop):
    lines = exported(shop)
    call(shop, "forget", ".planning/phases/01-billing/01-01-SUMMARY.md")
    call(shop, "import_export", lines, apply=True)
    assert "An invoice mailer" not in "".join(exported(shop))


def test_a_write_while_an_export_is_read_is_kept(shop):
    with shop.palace() as palace:
        lines = palace.export()
        next(lines), next(lines)
        palace.save("The platypus is late.")
        del lines
    assert "platypus" in found(shop, "platypus")


def test_an_export_saved_by_powershell_is_read(shop, tmp_path):
    lines, other = exported(shop), Checkout(tmp_path / "other")
    (other.root / "wing.txt").write_bytes("".join(lines).replace("\n", "\r\n").encode("utf-16"))
    assert other.json("import", "wing.txt", "--apply")["applied"] and exported(other) == lines


def test_a_faulty_export_is_refused_whole(shop, tmp_path):
    lines, other = exported(shop), Checkout(tmp_path / "other")
    text = "".join(lines)
    sync(other)
    before = rows()
    for faulty, cause in (
        ("", "not a phasemem export"),
        ("[1]\n", "not a phasemem export"),
        (text.replace('"version": 1', '"version": 2', 1), "newer version"),
        ("".join(lines[:-1]), "cut short"),
        (text[:-200], "damaged"),
        ("".join(lines[:-2] + lines[-1:]), "missing"),
        (text.replace("ten days", "two days"), "damaged"),
        (text.replace('"supersedes"', '"amends"'), "checksum"),
        (text + text, "damaged"),
        ("".join(resealed(lines, "no stamps", f"See:\n{SECRET}")), "holds a credential"),
    ):
        with pytest.raises(Refused, match=cause) as refusal:
            call(other, "import_export", faulty.split("\n"), apply=True)
        assert rows() == before and PASSWORD not in str(refusal.value)


def test_a_version_with_a_credential_is_named_and_left_out(shop, tmp_path):
    other = Checkout(tmp_path / "other")
    done = other.run("import", "-", "--apply", input="".join(resealed(exported(shop), "ten days", SECRET)).encode())
    assert done.returncode == 1 and b"01-CONTEXT.md" in done.stderr
    assert PASSWORD not in f"{done.stdout} {done.stderr} {rows()}" and "quokka" in found(other, "quokka")
