"""Find an embedding model's files, in a folder or the Hugging Face cache, and fetch them once."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phasemem.config import is_ci, is_model_folder
from phasemem.deadline import Deadline
from phasemem.embedding.causes import shortened
from phasemem.errors import ModelUnavailable, one_line
from phasemem.model import make_id

SAFETENSORS = "model.safetensors"
#: The files that a model can be run from, the most wanted first.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx", SAFETENSORS)
#: A model is known by this many samples of its weights, each of this size. Changing either orphans stored vectors.
_SAMPLES = 32
_SAMPLE_BYTES = 512


@dataclass(frozen=True, slots=True)
class ModelFiles:
    #: Recorded with each vector, so that vectors of two models are never compared.
    identity: str
    weights: str
    tokenizer: str


def locate(name: str, kinds: Sequence[str] = WEIGHTS) -> ModelFiles | None:
    """The model's files if they are on this machine. None means that they have yet to be downloaded."""
    if not is_model_folder(name):
        repository = _repository(name)
        try:
            snapshot = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
        except (OSError, ValueError):
            return None
        return _files_in(snapshot, kinds)
    if found := _files_in(Path(name).expanduser(), kinds):
        return found
    raise ModelUnavailable(
        f"the model folder {name} lacks tokenizer.json, or its {wanted_file(kinds)}; check the model setting"
    )


def cache_folder() -> Path:
    """Where huggingface_hub keeps models. Importing it to ask would double the time that a recall takes."""
    variables = os.environ
    base = variables.get("HF_HOME") or os.path.join(variables.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = variables.get("HF_HUB_CACHE") or variables.get("HUGGINGFACE_HUB_CACHE") or os.path.join(base, "hub")
    return Path(os.path.expandvars(cache)).expanduser()


def _repository(name: str) -> Path:
    return cache_folder() / f"models--{name.replace('/', '--')}"


def _files_in(folder: Path, kinds: Sequence[str]) -> ModelFiles | None:
    candidates = (folder / name for name in kinds)
    weights = next((path for path in candidates if path.is_file()), None)
    tokenizer = folder / "tokenizer.json"
    if weights is None or not tokenizer.is_file():
        return None
    return ModelFiles(_fingerprint(weights), str(weights), str(tokenizer))


def _fingerprint(weights: Path) -> str:
    """A model is known by its content, so that a copy in a folder shares the vectors of the downloaded one."""
    samples = []
    try:
        size = weights.stat().st_size
        with weights.open("rb", buffering=0) as file:
            # Sampled all along, because a model tuned from another has whole layers in common with it.
            for part in range(1, _SAMPLES + 1):
                end_of_part = size * part // _SAMPLES
                file.seek(max(end_of_part - _SAMPLE_BYTES, 0))
                samples.append(file.read(_SAMPLE_BYTES).hex())
    except OSError as error:
        raise ModelUnavailable(f"{weights} cannot be read ({error.strerror}); check its rights") from None
    return make_id(str(size), *samples)


def discard(files: ModelFiles) -> None:
    """In the cache each is a link to a blob, which the client would otherwise take for whole."""
    for path in map(Path, (files.weights, files.tokenizer)):
        for each in (path.resolve(), path):
            each.unlink(missing_ok=True)


def wanted_file(kinds: Sequence[str]) -> str:
    if tuple(kinds) == WEIGHTS:
        return "ONNX or safetensors file"
    return "safetensors file, which it needs without onnxruntime"


def fetch_lock(name: str) -> Path:
    """Held by the process that fetches the model. It lies with the client's own locks, one for each file."""
    return cache_folder() / ".locks" / _repository(name).name / "phasemem.lock"


def remove_partial_files(name: str) -> None:
    """Remove what a killed download left. A file whose lock is held is still being written, by any program."""
    from filelock import FileLock

    for partial in _repository(name).glob("blobs/*.incomplete"):
        blob = partial.name.partition(".")[0]
        with contextlib.suppress(OSError), FileLock(fetch_lock(name).with_name(f"{blob}.lock"), timeout=0):
            partial.unlink()


def download(name: str, wait_s: float, kinds: Sequence[str] = WEIGHTS) -> ModelFiles:
    """Fetch a model from Hugging Face, and wait up to `wait_s` for it whatever the network does."""
    from filelock import FileLock

    patience = Deadline(wait_s)
    cause = ""
    try:
        # An earlier command's download may still be going on.
        with FileLock(fetch_lock(name), timeout=wait_s):
            is_fetched = locate(name, kinds) is not None
        if not is_fetched:
            cause = _run_fetch(name, kinds, patience)
    except TimeoutError:
        raise ModelUnavailable(f"the model {name} is still downloading; phasemem sync waits for it") from None
    except OSError as error:
        cause = one_line(error)
    if found := locate(name, kinds):
        return found
    cause = shortened(cause) or "the download was ended"
    raise ModelUnavailable(f"the model {name} could not be downloaded ({cause}); run phasemem sync when online")


def _run_fetch(name: str, kinds: Sequence[str], patience: Deadline) -> str:
    """Returns why it failed, if it says. Raises TimeoutError when it is left to go on."""
    if sys.stderr and sys.stderr.isatty():
        print(f"phasemem: downloading the model {name}", file=sys.stderr)
    # On a build machine no process may be left behind.
    may_outlive = not is_ci()
    windows_flags = 0
    if sys.platform == "win32" and may_outlive:
        windows_flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "phasemem.embedding.fetch", name, *kinds],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        # Not this process's own: whoever reads that would wait for the whole download.
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env={**os.environ, "HF_HUB_CACHE": str(cache_folder().absolute())},
        start_new_session=may_outlive,
        creationflags=windows_flags,
    )
    try:
        said, _ = process.communicate(timeout=patience.left_s)
        return said.decode("utf-8", "replace")
    except subprocess.TimeoutExpired:
        if not may_outlive:
            return "it took too long"
        threading.Thread(target=process.communicate, daemon=True).start()
        raise TimeoutError from None
    finally:
        if not may_outlive:
            process.kill()
            process.communicate()
            remove_partial_files(name)
