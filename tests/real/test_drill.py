"""The quick, seeded form of every fault drill in benchmarks/drills/."""

import subprocess
import sys

import pytest
from kit import REPOSITORY

pytestmark = pytest.mark.real
BENCHMARKS = REPOSITORY / "benchmarks"


@pytest.mark.skipif(sys.platform != "linux", reason="the drills read /proc, and set limits with util-linux")
@pytest.mark.parametrize("name", sorted(path.stem for path in BENCHMARKS.glob("drills/[a-z]*.py")))
def test_the_quick_drill_passes(name, model):
    command = [sys.executable, BENCHMARKS / "drill.py", "--quick", "--seed", "1", "--only", name]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    rows = [line for line in done.stdout.splitlines() if line.startswith(f"| {name} |")]
    assert done.returncode == 0, done.stdout + done.stderr
    assert rows and all(row.endswith("| pass |") for row in rows)
