"""Install phasemem as its users do, from the wheel and from git, and run it outside the checkout."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import provide
from demo import EXAMPLE, recall_example
from mcp import Client, StdioServerParameters

REPOSITORY = Path(__file__).resolve().parents[1]
EXPECTED = "Money is stored as whole cents"
VENV = "un venv à côté"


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


async def recall_over_mcp(program: Path, project: Path, environment: dict[str, str]) -> str:
    async with Client(
        StdioServerParameters(command=str(program), args=["mcp"], cwd=project, env=environment)
    ) as client:
        return str((await client.call_tool("recall", {"phase": 4})).structured_content)


def contents(folder: Path) -> dict[Path, bytes | bool]:
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def check_in_gsd(program: Path, scratch: Path) -> None:
    """With a home folder of its own, and phasemem off PATH."""
    project, home = shutil.copytree(EXAMPLE, scratch / "vélos en ville"), scratch / "chez moi"
    (project / ".planning" / "config.json").write_text('{"mode": "yolo"}', encoding="utf-8")
    home.mkdir()
    before, brief = contents(project), project / ".planning" / "phases" / "04-monthly-invoices" / "MEMORY-RECALL.md"
    path = os.pathsep.join(map(str, (provide.node(), provide.host("gsd"), os.defpath)))
    environment = {"HOME": str(home), "PATH": path, "HF_HUB_CACHE": str(provide.MODELS), "CI": "true"}

    def printed(*command: object) -> str:
        return run(*command, cwd=project, env=environment, stdout=subprocess.PIPE).stdout.decode()

    printed(program, "install", "gsd")
    if "phasemem plan-pre" not in printed("gsd_run", "loop", "render-hooks", "plan:pre", "--raw"):
        sys.exit("GSD does not list the installed program's hook.")
    printed("gsd_run", "phasemem", "plan-pre", "--phase", "4", "--raw")
    if EXPECTED not in brief.read_text(encoding="utf-8"):
        sys.exit("The hook wrote the wrong brief through GSD's router.")
    skill = (project / ".claude" / "skills" / "phasemem-recall" / "SKILL.md").read_text(encoding="utf-8")
    if EXPECTED not in printed("sh", "-c", skill.split("```sh")[1].split("```")[0]):
        sys.exit("The installed skill's command did not recall.")
    role = (project / ".planning" / "phasemem" / "roles" / "phasemem-researcher" / "SKILL.md").read_text("utf-8")
    if EXPECTED not in printed("sh", "-c", role.split("```sh")[1].split("```")[0]):
        sys.exit("The researcher's command did not recall.")
    if EXPECTED not in asyncio.run(recall_over_mcp(program, project, environment)):
        sys.exit("The installed MCP server did not recall.")
    brief.unlink()
    printed(program, "uninstall", "gsd")
    if contents(project) != before:
        sys.exit("Uninstalling did not leave the project as it was.")


def main() -> None:
    # With it, pip and the installed program would find the checkout.
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run(sys.executable, "-m", "build", "--outdir", scratch / "dist", REPOSITORY, stdout=subprocess.DEVNULL)
        run(sys.executable, "-m", "venv", scratch / VENV)
        programs = scratch / VENV / ("Scripts" if os.name == "nt" else "bin")
        run(programs / "pip", "install", "--quiet", *(scratch / "dist").glob("*.whl"))
        check(programs / "phasemem", scratch)
        check_in_gsd(programs / "phasemem", scratch)
        run(programs / "pip", "install", "--quiet", "--force-reinstall", "--no-deps", f"git+{REPOSITORY.as_uri()}")
        check(programs / "phasemem", scratch)
    print("The wheel and the git install both recall outside the checkout, and the wheel works in GSD and over MCP.")


if __name__ == "__main__":
    main()
