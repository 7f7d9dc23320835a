"""Read a settings file, such as `.planning/config.json`."""

import json

from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import SettingsError
from phasemem.files import decode, read_bytes


def read_json(path: str, shown: str) -> dict[str, object]:
    """A settings file's object; empty when there is no such file."""
    try:
        text = decode(read_bytes(path, MAX_FILE_BYTES))
        document = json.loads(text) if text.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(f"cannot read {shown}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise SettingsError(f"{shown} is not valid JSON (line {error.lineno}: {error.msg}); mend it") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{shown} is too deeply nested or holds too long a number; mend it") from None
    if not isinstance(document, dict):
        raise SettingsError(f"{shown} must hold a JSON object; mend it")
    return document
