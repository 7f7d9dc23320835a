"""Reading and writing text files as people's editors and systems really save them."""

import os
import stat
import time

#: No other encoding has this many of UTF-8's continuation bytes for each byte that UTF-8 cannot read.
_VALID_PER_STRAY = 4
_DRAFT_ENDING = ".phasemem.tmp"
#: A draft lives for milliseconds, so one of this age has lost its writer.
_ABANDONED_S = 60


def decode(content: bytes) -> str:
    """A file's text, with `\\n` line ends. A byte that is no text in its encoding becomes U+FFFD."""
    text = content.decode(_encoding_of(content), "replace")
    return text.replace("\ufeff", "").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(content: bytes) -> str:
    """UTF-8 wherever it is that, but for a stray byte; else the library's guess."""
    text = content.decode("utf-8", "ignore")
    valid_bytes = len(text.encode())
    # With zero bytes it may be UTF-16, much of which is valid UTF-8 too.
    if b"\0" not in content and (len(content) - valid_bytes) * _VALID_PER_STRAY <= valid_bytes - len(text):
        return "utf-8"
    import chardet

    guess = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return guess["encoding"] or "utf-8"


def read_bytes(path: str, limit: int) -> bytes:
    """A regular file's bytes. A pipe or device raises OSError instead of blocking."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        if status.st_size > limit:
            raise OSError(0, f"it is over {limit // 2**20} MB")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read()
    finally:
        os.close(descriptor)


def child(folder: str, name: str) -> str:
    """The path of `name` in `folder`, in whatever letter case it exists there."""
    exact = os.path.join(folder, name)
    if os.path.lexists(exact):
        return exact
    try:
        names = sorted(entry for entry in os.listdir(folder) if entry.casefold() == name.casefold())
    except OSError:
        return exact
    return os.path.join(folder, names[0]) if names else exact


def is_inside(path: str, folder: str) -> bool:
    """Whether `path`, with its links resolved, lies in the real folder `folder`."""
    real = os.path.realpath(path)
    return real == folder or real.startswith(folder.rstrip(os.sep) + os.sep)


def make_private_folder(folder: str) -> None:
    """Create a folder, and any missing parent, for its owner alone."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) != folder and not os.path.lexists(parent):
            make_private_folder(parent)
        os.makedirs(folder, mode=0o700, exist_ok=True)


def draft_of(path: str) -> str:
    """A new name beside `path`, for its next content."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{os.urandom(4).hex()}{_DRAFT_ENDING}")


def sweep_drafts(folder: str) -> None:
    """Remove the drafts that killed processes left in a folder."""
    try:
        for name in os.listdir(folder or "."):
            if name.endswith(_DRAFT_ENDING):
                draft = os.path.join(folder, name)
                if abs(time.time() - os.lstat(draft).st_mtime) > _ABANDONED_S:
                    os.unlink(draft)
    except OSError:
        pass  # Another process is at the same work, or the folder is not ours to change.


def write_atomically(path: str, text: str, mode: int = 0o666) -> None:
    """Replace a file in one step, so that no reader sees half of it. Equal content is left alone."""
    content = text.encode("utf-8", "replace")
    sweep_drafts(os.path.dirname(path))
    try:
        if not os.path.islink(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
            if read_bytes(path, len(content)) == content:
                return
    except OSError:
        pass
    draft = draft_of(path)
    try:
        with open(draft, "xb", opener=lambda target, flags: os.open(target, flags, mode)) as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def discard_output() -> int:
    """For when the reader, such as `head`, has all that it wants. Returns the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return 0


def restyled_json(document: object, old: bytes) -> str:
    """`document` with the indentation and line ends of the file that it replaces."""
    import json

    indented = [line for line in decode(old).split("\n") if line[:1] in (" ", "\t") and line.strip()]
    indent = indented[0][: -len(indented[0].lstrip())] if indented else "  "
    text = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if b"\r\n" in old else text
