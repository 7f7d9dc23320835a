"""The log is JSON lines, bounded, private, and never a cause of failure."""

import json
import os
from pathlib import Path

import pytest
from palace_kit import PASSWORD, SECRET

from phasemem import log


def test_rotation_bounds_the_log_and_keeps_the_newest_records_in_order(monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 1000)
    for number in range(200):
        log.write("info", "tick", number=number)
    files = list(Path(log.path()).parent.iterdir())
    assert len(files) == log.OLD_FILES + 1
    assert all(file.stat().st_size <= 1000 and not file.stat().st_mode & 0o077 for file in files)
    kept = [record["number"] for record in log.read("tick")]
    assert kept == list(range(200 - len(kept), 200)) and len(kept) > 30


def test_a_record_is_one_line_without_credentials():
    log.write("warning", "skip", reason=f"cannot reach {SECRET}", phase="two\nlines \udcff")
    (line,) = Path(log.path()).read_text().splitlines()
    assert PASSWORD not in line and json.loads(line)["event"] == "skip"


def test_a_torn_line_loses_only_itself():
    log.write("info", "tick", number=1)
    with open(log.path(), "ab") as file:
        file.write(b'{"event": "tick", \xff\n"tick"\n')
    log.write("info", "tick", number=2)
    assert [record["number"] for record in log.read("tick")] == [1, 2]


@pytest.mark.parametrize("obstacle", [os.mkdir, os.mkfifo])
def test_an_unwritable_log_neither_raises_nor_blocks(obstacle):
    Path(log.path()).parent.mkdir(parents=True)
    obstacle(log.path())
    log.write("info", "tick")
    assert list(log.read("tick")) == []
