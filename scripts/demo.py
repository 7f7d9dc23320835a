"""Recall for the example project's newest phase, in a scratch copy and a scratch palace."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "bike-share"


def recall_example(program: list[str], **options: bool) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        project = shutil.copytree(EXAMPLE, Path(scratch, EXAMPLE.name))
        ours = ("PHASEMEM_", "MEMPALACE_", "GSD_", "PYTHONPATH")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        environment |= {"PHASEMEM_HOME": str(Path(scratch, "home")), "PHASEMEM_HUB": "false"}
        return subprocess.run([*program, "recall", "--phase", "4"], cwd=project, env=environment, **options)


if __name__ == "__main__":
    sys.exit(recall_example([sys.executable, "-m", "phasemem"]).returncode)
