"""The compiled packages that some platforms have no wheel of. phasemem works without each of them."""

import importlib
import importlib.util
import os
from functools import cache

from phasemem.embedding.causes import shortened
from phasemem.errors import ModelUnavailable, one_line


class PackageMissing(ModelUnavailable):
    """No model can run here, so neither a download nor another try would help."""


def is_installed(name: str) -> bool:
    """Quick, since it loads nothing. A package that is installed may still fail to load."""
    try:
        return importlib.util.find_spec(name) is not None
    except ImportError:
        return False


def fault(name: str) -> str | None:
    """Import a package, and say why that cannot be done."""
    if not is_installed(name):
        return f"{name} is not installed"
    return _loading_fault(name)


@cache
def _loading_fault(name: str) -> str | None:
    """Tried once: a compiled package that failed half-way is not safe to load again."""
    # Left alone, onnxruntime reports usage to its maker and keeps a device id in the home folder.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        importlib.import_module(name)
    except Exception as error:  # noqa: BLE001 - a missing system library or an old SQLite is no ImportError
        return f"{name} cannot be loaded ({shortened(one_line(error))})"
    return None


def require(name: str) -> None:
    """Import a package that the model needs."""
    if cause := fault(name):
        raise PackageMissing(f"{cause}; install it where it has a wheel, or set PHASEMEM_MODEL=none")


def needed_for(weights: str) -> tuple[str, ...]:
    if weights.endswith(".onnx"):
        return ("tokenizers", "onnxruntime")
    return ("tokenizers",)


def describe_index() -> str:
    """How a search finds the nearest vectors in this installation."""
    if cause := fault("chromadb"):
        return f"{cause}, so search by meaning is an exact scan"
    return "Chroma while the hub runs, else an exact scan"
