"""Find an embedding model's files, in a folder or the Hugging Face cache, and fetch them once."""

import os
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from phasemem.config import is_model_folder
from phasemem.errors import ModelUnavailable, one_line
from phasemem.model import make_id

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
_SAMPLES = 32


@dataclass(frozen=True, slots=True)
class ModelFiles:
    #: Recorded with each vector, so that vectors of two models are never compared.
    identity: str
    weights: str
    tokenizer: str


def locate(name: str) -> ModelFiles | None:
    """The model's files if they are on this machine. None means that they have yet to be downloaded."""
    if not is_model_folder(name):
        repository = cache_folder() / f"models--{name.replace('/', '--')}"
        try:
            snapshot = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
        except (OSError, ValueError):
            return None
        return _files_in(snapshot)
    if found := _files_in(Path(name).expanduser()):
        return found
    raise ModelUnavailable(
        f"the model folder {name} lacks tokenizer.json, or an ONNX or safetensors file; check the model setting"
    )


def cache_folder() -> Path:
    """Where huggingface_hub keeps models. Importing it to ask would double the time that a recall takes."""
    variables = os.environ
    base = variables.get("HF_HOME") or os.path.join(variables.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = variables.get("HF_HUB_CACHE") or variables.get("HUGGINGFACE_HUB_CACHE") or os.path.join(base, "hub")
    return Path(os.path.expandvars(cache)).expanduser()


def _files_in(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        return None
    # Known by its content, so that a copy in a folder shares the vectors of the downloaded model.
    # Sampled all along, because a model tuned from another has whole layers in common with it.
    samples = []
    try:
        size = weights.stat().st_size
        with weights.open("rb", buffering=0) as file:
            for part in range(1, _SAMPLES + 1):
                file.seek(max(size * part // _SAMPLES - 512, 0))
                samples.append(file.read(512).hex())
    except OSError as error:
        raise ModelUnavailable(f"{weights} cannot be read ({error.strerror}); check its rights") from None
    return ModelFiles(make_id(str(size), *samples), str(weights), str(folder / "tokenizer.json"))


def discard(files: ModelFiles) -> None:
    """In the cache each is a link to a blob, which the client would otherwise take for whole."""
    for path in map(Path, (files.weights, files.tokenizer)):
        for each in (path.resolve(), path):
            each.unlink(missing_ok=True)


def download(name: str, wait_s: float) -> ModelFiles:
    """Fetch a model from Hugging Face, giving up after `wait_s` whatever the network does."""
    failure: list[Exception] = []

    def fetch() -> None:
        try:
            _fetch(name)
        except Exception as error:  # noqa: BLE001 - the client raises its HTTP library's errors too
            failure.append(error)

    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    thread.join(wait_s)
    if found := locate(name):
        return found
    cause = one_line(failure[0])[:120] if failure else f"not done after {wait_s:.0f} s"
    raise ModelUnavailable(f"the model {name} could not be downloaded ({cause}); run phasemem sync when online")


def _fetch(name: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import hf_hub_download

    cache = str(cache_folder())
    hf_hub_download(name, "tokenizer.json", cache_dir=cache)
    for weights in _WEIGHTS:
        try:
            if not weights.endswith(".onnx"):
                hf_hub_download(name, "config.json", cache_dir=cache)
            hf_hub_download(name, weights, cache_dir=cache)
        except Exception as error:
            if _is_absent(error):
                continue
            raise
        return
    raise ModelUnavailable("it has no ONNX or safetensors file")


def _is_absent(error: BaseException) -> bool:
    """A mirror's 404 lacks Hugging Face's own header, and the client then reports it as the cause of another error."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return any(getattr(response, "status_code", None) == 404 for response in responses)
