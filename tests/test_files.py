"""Reading and writing files."""

import os
import stat

import pytest

from phasemem import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["", "a\n", "# Café — 订单 🙂\n", "# 订单\n\n" + "订单编号按租户递增。\n" * 30])
def test_unicode_encodings_decode_alike(encoding, text):
    assert files.decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"a\r\nb\rc\n", "a\nb\nc\n"),
        ("订单 — “a” ".encode() * 5 + b"caf\xe9.", "订单 — “a” " * 5 + "caf\ufffd."),
        ("Ã© Â£ Ð¿".encode(), "Ã© Â£ Ð¿"),
        (b"a stray\0 byte in a line", "a stray byte in a line"),
        (b"\xff\xfea\0b", "a\ufffd"),
    ],
)
def test_odd_bytes_cost_only_themselves(content, text):
    assert files.decode(content) == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "金额以整数分存储，绝不使用浮点数。"),
        ("big5", "金額以整數分儲存，絕不使用浮點數。"),
        ("shift_jis", "金額は整数のセントで保存し、浮動小数点は使わない。"),
        ("cp1251", "Время хранится в UTC."),
        ("cp1252", "“Café” costs €5 — always."),
        ("cp1252", "Os preços são guardados em cêntimos, não em vírgula flutuante."),
    ],
)
def test_a_legacy_encoding_reads_right(encoding, words):
    text = f"# Context\n\n<decisions>\n- **D-01:** {words}\n</decisions>\n"
    assert files.decode(text.encode(encoding)) == text


def test_only_a_regular_file_within_the_limit_is_read(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * (2**20 + 1))
    os.mkfifo(tmp_path / "pipe")
    assert len(files.read_bytes(str(tmp_path / "big"), 2**20 + 1)) == 2**20 + 1
    for name, cause in (("big", "over 1 MB"), ("pipe", "not a regular file"), (".", "not a regular file")):
        with pytest.raises(OSError, match=cause):
            files.read_bytes(str(tmp_path / name), 2**20)


def test_child_is_found_in_any_letter_case(tmp_path):
    (tmp_path / "State.MD").touch()
    assert os.path.samefile(files.child(str(tmp_path), "STATE.md"), tmp_path / "State.MD")
    assert files.child(str(tmp_path / "absent"), "STATE.md") == str(tmp_path / "absent/STATE.md")


@pytest.mark.parametrize(
    ("path", "inside"), [("shop", True), ("shop/a/b", True), ("shop-2", False), ("shop/..", False), ("shop/out", False)]
)
def test_is_inside(tmp_path, path, inside):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/out").symlink_to(tmp_path)
    assert files.is_inside(f"{tmp_path}/{path}", str(tmp_path / "shop")) is inside


def test_private_folder_has_private_parents(tmp_path):
    files.make_private_folder(str(tmp_path / "a/b"))
    assert [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("a", "a/b")] == [0o700, 0o700]


def test_write_keeps_the_mode_and_leaves_equal_content_alone(tmp_path):
    path = tmp_path / "brief.md"
    files.write_atomically(str(path), "a longer text", 0o600)
    files.write_atomically(str(path), "café")
    written = path.stat()
    files.write_atomically(str(path), "café")
    assert (path.read_text("utf-8"), stat.S_IMODE(written.st_mode)) == ("café", 0o600)
    assert (path.stat().st_ino, os.listdir(tmp_path)) == (written.st_ino, ["brief.md"])


def test_write_replaces_a_link_and_not_its_target(tmp_path):
    (tmp_path / "other").write_text("kept")
    (tmp_path / "brief.md").symlink_to(tmp_path / "other")
    files.write_atomically(str(tmp_path / "brief.md"), "new")
    assert [(tmp_path / name).read_text() for name in ("other", "brief.md")] == ["kept", "new"]


def test_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "brief.md").mkdir()
    with pytest.raises(IsADirectoryError):
        files.write_atomically(str(tmp_path / "brief.md"), "new")
    assert os.listdir(tmp_path) == ["brief.md"]


@pytest.mark.parametrize("operation", ["recall", "sync", "curate"])
def test_the_draft_of_a_killed_writer_goes_and_no_other_file_does(project, operation):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    brief = project.planning / "phases/01-invoices/MEMORY-RECALL.md"
    paths = [files.draft_of(str(brief)), files.draft_of(str(brief)), brief.with_name(".MEMORY-RECALL.md.editor.tmp")]
    for path in paths:
        with open(path, "w") as file:
            file.write("half")
    for old in paths[0], paths[2]:
        os.utime(old, (1e9, 1e9))
    with project.palace() as palace:
        getattr(palace, operation)()
    assert list(map(os.path.exists, paths)) == [False, True, True]
