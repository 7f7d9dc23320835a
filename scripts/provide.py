"""Install the real programs that tests and benchmarks run against, once, in a cache outside the checkout.

python scripts/provide.py       installs them all
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from phasemem.config.layers import DEFAULT_MODEL
from phasemem.embedding import model_files

CACHE = Path(os.environ.get("PHASEMEM_TOOLS") or Path.home() / ".cache" / "phasemem-tools")
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
MODELS = model_files.cache_folder()
MEMPALACE_VERSIONS = ("3.9.0", "3.11.0")
HOSTS = {
    "gsd": "@opengsd/gsd-core@1.14.0",
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "pi": "@earendil-works/pi-coding-agent@1.10.0",
}
QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
#: As they were at the start, before a test swapped the home folder: they name the user's registries.
_VARIABLES = dict(os.environ)


def _once(name: str, install: Callable[[Path], object], cache: Path = CACHE) -> Path:
    folder = cache / name
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{name}.lock"):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            print(f"Installing {name} in {folder}", file=sys.stderr)
            install(folder)
            (folder / ".complete").touch()
    return folder


def _run(*command: object, **variables: str) -> None:
    done = subprocess.run(list(map(str, command)), env=_VARIABLES | variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-1500:]}\n{done.stderr[-1500:]}")


def model(name: str = DEFAULT_MODEL) -> model_files.ModelFiles:
    return model_files.locate(name) or model_files.download(name, 1800)


def mempalace(version: str) -> Path:
    """The folder of its programs, in an environment of its own."""

    def install(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        # Under tokenizers 1.0 it fails at its first embedding.
        _run(folder / "bin" / "python", "-m", "pip", "install", f"mempalace=={version}", "tokenizers<1")

    return _once(f"mempalace-{version}", install) / "bin"


def mempalace_home(home: Path) -> dict[str, str]:
    """Put MemPalace's model where it looks for it under `home`. Returns the variables to run it with."""

    def install(folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        folder.mkdir()
        names = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.txt")
        for name in ("onnx/model.onnx", *names):
            shutil.copy(hf_hub_download(DEFAULT_MODEL, name, cache_dir=MODELS), folder / Path(name).name)

    place = home / ".cache" / "chroma" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(_once("mempalace-model", install))
    return {"HOME": str(home), "ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}


def _conda(name: str, *packages: str, cache: Path = CACHE) -> Path:
    def install(folder: Path) -> None:
        if not (micromamba := shutil.which("micromamba", path=_VARIABLES.get("PATH"))):
            raise RuntimeError(f"{name} is installed from conda-forge; put micromamba on PATH first")
        _run(micromamba, "create", "--yes", "--prefix", folder, "--channel", "conda-forge", *packages)

    return _once(name, install, cache) / "bin"


def node() -> Path:
    """The folder of node and npm. GSD asks for Node 24, and Pi crashes on 20."""
    return _conda("node-24", "nodejs=24")


def postgres() -> Path:
    # It refuses to run as root, and no other user can enter root's home folder.
    return _conda("postgresql", "postgresql", "pgvector", cache=Path("/var/cache/phasemem-tools") if IS_ROOT else CACHE)


def actionlint() -> Path:
    return _conda("actionlint", "actionlint") / "actionlint"


def chromium() -> str:
    """The one on PATH; Debian's is installed where that is allowed."""
    names = ("chromium", "chromium-browser", "google-chrome")
    if not any(map(shutil.which, names)) and IS_ROOT and shutil.which("apt-get"):
        _run("apt-get", "update")
        _run("apt-get", "install", "--yes", "chromium", DEBIAN_FRONTEND="noninteractive")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise RuntimeError("the browser tests need Chromium on PATH; install it")


def host(name: str) -> Path:
    """The folder of the programs of `gsd`, `claude` or `pi`. They need `node()` on PATH."""

    def install(folder: Path) -> None:
        path = f"{node()}{os.pathsep}{_VARIABLES.get('PATH', '')}"
        _run(node() / "npm", "install", "--prefix", folder, "--no-audit", "--no-fund", HOSTS[name], PATH=path)

    return _once(f"{name}-{HOSTS[name].rpartition('@')[2]}", install) / "node_modules" / ".bin"


if __name__ == "__main__":
    model(), postgres(), actionlint(), chromium()
    for each in HOSTS:
        host(each)
    for each in MEMPALACE_VERSIONS:
        mempalace(each)
