"""Fetch one model from Hugging Face, as a process that may outlive whoever started it.

The client cannot resume another process's download, so one that ended with its command would start again each time.
Run as `python -m phasemem.embedding.fetch NAME WEIGHTS...`, it prints why it failed, if it did.
"""

import os
import signal
import sys

from filelock import FileLock

from phasemem.embedding import model_files
from phasemem.errors import ModelUnavailable, one_line


def fetch(name: str, kinds: list[str]) -> None:
    """The weights come first: without any of `kinds`, the other files are of no use."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    cache = str(model_files.cache_folder())
    for weights in kinds:
        try:
            if weights == model_files.SAFETENSORS:
                hf_hub_download(name, "config.json", cache_dir=cache)
            hf_hub_download(name, weights, cache_dir=cache)
        except Exception as error:
            if _is_absent(error):
                continue
            raise
        hf_hub_download(name, "tokenizer.json", cache_dir=cache)
        return
    raise ModelUnavailable(f"it has no {model_files.wanted_file(kinds)}")


def _is_absent(error: BaseException) -> bool:
    """A mirror's 404 lacks Hugging Face's own header, and the client then reports it as the cause of another error."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return any(getattr(response, "status_code", None) == 404 for response in responses)


def main(name: str, kinds: list[str]) -> None:
    # As an exception, so that the client removes its partial file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with FileLock(model_files.fetch_lock(name)):
            model_files.remove_partial_files(name)
            fetch(name, kinds)
    except Exception as error:  # noqa: BLE001 - the client raises its HTTP library's errors too
        sys.stdout.buffer.write(one_line(error).encode("utf-8", "replace"))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
