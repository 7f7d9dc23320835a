"""The options that several commands share, and the reading of text that a person typed."""

import argparse
import contextlib

from phasemem import config
from phasemem.files import decode


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    shared = parser.add_argument_group("for every command")
    shared.add_argument("--json", action="store_true", help="print one JSON object")
    shared.add_argument("--project", metavar="DIR", help="the project; by default found upward from here")
    shared.add_argument("--ws", metavar="NAME", help="the GSD workstream")
    shared.add_argument("--if-enabled", action="store_true", help="do nothing where hooks are off")
    for flag, key in config.SETTING_FLAGS.items():
        shared.add_argument(flag, dest=key, metavar="VALUE", help=f"the setting {key}")
    shared.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting")


def add_time_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--as-of", metavar="PHASE|DATE", help="what stood once that phase had decided, or on that day")
    parser.add_argument("--history", action="store_true", help="also what no longer stands")


def add_judge_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--by", choices=("person", "model"), default=default, help=f"who rules ({default})")


def words_argument(words: list[str]) -> str:
    """Arguments as UTF-8, even where the locale made Python read them as something else."""
    text = " ".join(words)
    has_undecoded_bytes = any("\udc80" <= character <= "\udcff" for character in text)
    if has_undecoded_bytes:
        return decode(text.encode("utf-8", "surrogateescape"))
    return text


def optional_argument(text: str | None) -> str | None:
    return None if text is None else words_argument([text])


def piped_text(content: bytes) -> str:
    with contextlib.suppress(UnicodeDecodeError):
        # UTF-8 is kept as it came, line ends and all, so that `show` gives the same bytes back.
        if b"\0" not in content and decode(content).strip():
            return content.decode()
    return decode(content)


class Once(argparse.Action):
    """For an option whose second use would silently take the place of the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest) is not None:
            parser.error(f"give {flag} once, and ask again for another")
        setattr(options, self.dest, value)
