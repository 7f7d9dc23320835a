"""What is installed on which platform."""

import re
import sqlite3
import tomllib

import pytest
from kit import REPOSITORY
from packaging.requirements import Requirement
from palace_kit import call, found, ledger_file

LINES = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
REQUIREMENTS = [Requirement(line) for line in LINES]
BOTH = {"onnxruntime", "chromadb"}
INTEL_CAPS = {"cryptography", "bcrypt"}


@pytest.mark.parametrize(
    ("system", "machine", "release", "python", "wanted"),
    [
        ("linux", "x86_64", "6.8.0-21.21-generic", "3.11", BOTH),
        ("linux", "aarch64", "5.15.167.4-microsoft-standard-WSL2", "3.14", BOTH),
        ("linux", "x86_64", "6.12.1+rpt", "3.15", set()),
        ("linux", "armv7l", "6.6.51+rpt-rpi-v7", "3.11", set()),
        ("freebsd14", "amd64", "14.1-RELEASE", "3.11", set()),
        ("win32", "AMD64", "2022Server", "3.13", BOTH),
        ("win32", "ARM64", "11", "3.13", {"onnxruntime"}),
        ("win32", "ARM64", "11", "3.15", set()),
        ("win32", "x86", "10", "3.12", set()),
        ("darwin", "arm64", "21.6.0", "3.12", set()),
        ("darwin", "arm64", "22.6.0", "3.13", BOTH),
        ("darwin", "arm64", "22.6.0", "3.14", set()),
        ("darwin", "arm64", "23.0.0", "3.14", BOTH),
        ("darwin", "arm64", "25.2.0", "3.15", set()),
        ("darwin", "x86_64", "19.6.0", "3.12", INTEL_CAPS),
        ("darwin", "x86_64", "24.6.0", "3.13", BOTH | INTEL_CAPS),
        ("darwin", "x86_64", "24.6.0", "3.14", {"cryptography"}),
    ],
)
def test_each_platform_is_asked_for_what_has_a_wheel_there(system, machine, release, python, wanted):
    platform = {
        "sys_platform": system,
        "platform_machine": machine,
        "platform_release": release,
        "python_version": python,
    }
    assert {each.name for each in REQUIREMENTS if each.marker and each.marker.evaluate(platform)} == wanted


def test_no_marker_takes_the_systems_release_for_a_version():
    """The newest `packaging` would put up with that; the one inside many a pip raises."""
    markers = " ".join(str(each.marker) for each in REQUIREMENTS)
    assert markers.count("platform_release") == markers.count(" in platform_release")


def test_the_manuals_install_for_alpine_names_every_other_dependency():
    page = (REPOSITORY / "docs" / "install.md").read_text()
    assert re.findall(r"'(\S+>=\S+)'", page) == [line for line in LINES if ";" not in line]


def test_a_sqlite_without_serialize_makes_and_salvages_a_ledger(project, monkeypatch):
    class Plain(sqlite3.Connection):
        serialize = deserialize = None

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **named: connect(*given, **named, factory=Plain))
    call(project, "save", "Otters guard the crates.")
    with ledger_file().open("r+b") as file:
        file.write(bytes(100))
    assert call(project, "repair").damaged
    assert "Otters guard" in found(project, "otters")
