"""Install phasemem as its users do, from the wheel and from git, and run it outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from demo import EXAMPLE, recall_example

REPOSITORY = Path(__file__).resolve().parents[1]
EXPECTED = "Money is stored as whole cents"


def run(*command: object, **options: object) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([str(part) for part in command], check=True, **options)


def check(program: Path, scratch: Path) -> None:
    brief = recall_example([str(program)], capture_output=True, check=True).stdout.decode()
    if EXPECTED not in brief or "Status:" in brief:
        sys.exit(f"The installed program gave the wrong brief:\n{brief}")
    project = shutil.copytree(EXAMPLE, scratch / "un projet à part", dirs_exist_ok=True)
    environment = {**os.environ, "PHASEMEM_HOME": str(scratch / "home"), "CI": "true"}
    reply = json.loads(
        run(program, "hook", "plan:pre", "--json", cwd=project, env=environment, capture_output=True).stdout
    )
    if reply["status"] != "done" or EXPECTED not in (project / reply["path"]).read_text(encoding="utf-8"):
        sys.exit(f"The installed program's hook did not write the brief: {reply}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run(sys.executable, "-m", "build", "--outdir", scratch / "dist", REPOSITORY, stdout=subprocess.DEVNULL)
        run(sys.executable, "-m", "venv", scratch / "venv")
        programs = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")
        run(programs / "pip", "install", "--quiet", *(scratch / "dist").glob("*.whl"))
        check(programs / "phasemem", scratch)
        run(programs / "pip", "install", "--quiet", "--force-reinstall", "--no-deps", f"git+{REPOSITORY.as_uri()}")
        check(programs / "phasemem", scratch)
    print("The wheel and the git install both recall outside the checkout.")


if __name__ == "__main__":
    main()
