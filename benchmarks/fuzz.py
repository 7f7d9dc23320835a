"""Fuzz the artifact reader or the write guard with atheris, which `pip install -e '.[fuzz]'` provides.

    python benchmarks/fuzz.py reader|guard [libFuzzer flags, such as -max_total_time=180]

The corpus, and the input of any finding, go to a scratch folder that is named at the start.
Give that input's path as an argument to run it again.
"""

import json
import re
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import atheris
from markdown_it import MarkdownIt
from seeds import ARTIFACTS

with atheris.instrument_imports(include=["phasemem"]):
    from phasemem import guard
    from phasemem.errors import Refused
    from phasemem.files import decode
    from phasemem.kinds import BY_NAME, DrawerKind
    from phasemem.ledger.tables.drawers import Drawer
    from phasemem.memory.capture.digest import digest
    from phasemem.model import Item, as_json
    from phasemem.planning.syntax.names import artifact_kind
    from phasemem.text import quoting

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MARKDOWN = MarkdownIt().disable("inline")
KINDS = (*BY_NAME, DrawerKind.NOTE, DrawerKind.DIARY)
#: A short input is too quick to show time that grows faster than its length, so a part of it is repeated.
PUMPED_CHARS = 30_000
MOST_CPU_S = 3
LIMITS = ("-max_len=1500", "-len_control=0", "-timeout=60")

READER_WORDS = (
    *("---\n", "```\n", "~~", "<!--", "-->", "\n- ", "\n  - ", "\n## ", "\n### ", "\n> ", "|--|--|\n", "**", ":** "),
    *("&a ", "*a", "<<: ", "!!x ", ": |\n", "? ", '"\\ud800"', '"\\U00110000"', "\x85", "\u2028", "\u0301", "²", "٣"),
    *("<decisions>\n", "</decisions>\n", "<deferred>\n", "<domain>\n", "<objective>\n", "Claude's Discretion"),
    *("D-01", "D-17.1-02", "DEC-3", "..D-09", "/05", "Phase 2 ", "02.1b", "03-CONTEXT.md", "CART-01", "2026-02-30"),
    *("supersedes ", " is superseded by ", "replaces ", "amends ", "no longer ", "only for ", "被", "取代", "None"),
    *("key-decisions:", "provides:", "requires:", "affects:", "key-files:", "one-liner:", "gaps:", "id:", "status:"),
    *("## Gaps\n", "- truth: ", "root_cause: ", "fix: ", "## Resolution\n", "## Deviations\n", "## Lessons\n"),
    *("**Issue:** ", "**Fix:** ", "**1. [Rule 1 - Bug] ", "## Decision\n", "Rationale: ", "Alternative: "),
)
GUARD_WORDS = (
    *("[no-memory]", "retain: false", "---\n", "password", "_PASS=", "Pwd=", "token: ", "api_key", "Cookie: a="),
    *("Authorization: ", "Basic ", "Bearer ", "://", "@", "${", "$", "%", "=>", "İ", "ſ", "٣", "²", "\\n", "48291736"),
    *("AKIA", "ghp_", "sk-", "eyJ", ".eyJ", "SG.", "xoxb-", "-----BEGIN ", "PRIVATE KEY-----", "Proc-Type: 4"),
)
#: Invented, and put together here so that no scanner trips on it.
SECRET = "q7Vn2" + "Lx9Tb" + "4Rw8Kc" + "1Zm5Hd" + "3Jy6Fs" + "0Gp7Ua"
FORMS = (
    *("ghp_{}", "sk-{}", "eyJ{0}.eyJ{0}.{0}", "redis://shop:{}@cache.invalid", "DB_PASSWORD={}", "password: ${}"),
    *("Authorization: Bearer {}", "Cookie: sid={}", 'api_key = "{}"', "-----BEGIN " + "PRIVATE KEY-----\n{}"),
)


def text_of(data: bytes) -> str:
    """The bytes after the first three, which choose the kind and, for one input in fifty, a part to repeat."""
    text = decode(data[3:])
    # By a checksum, or the slow inputs would breed and take all the time.
    if zlib.crc32(data) % 50 or not text:
        return text
    start = data[1] * len(text) // 256
    unit = text[start : start + 1 + data[2] % 24]
    return text[:start] + unit * (PUMPED_CHARS // len(unit)) + text[start:]


def fuzz_reader(choice: int, text: str) -> None:
    """Any text is refused, or gives items that can be stored, cited and quoted."""
    try:
        found = digest(
            Drawer("drawer", "phase", "name", KINDS[choice % len(KINDS)], "room", None),
            text.encode("utf-8", "replace"),
            True,
            (),
        )
    except Refused:
        return
    json.dumps(as_json(found.outline), ensure_ascii=False).encode()
    lines = text.count("\n") + 1
    for name, _, keywords, each in found.items:
        json.dumps([keywords, as_json(each)], ensure_ascii=False).encode()
        assert 1 <= each.line <= each.end_line <= lines, "an item cites lines that the text lacks"
        item = Item(
            name, each.kind, each.text, None, each.line, label=each.label, heading=each.heading, detail=each.detail
        )
        quoted = quoting.quote(item)
        assert len(quoted.splitlines()) <= 1, "a quotation has a line break"
        blocks = [token.type for token in MARKDOWN.parse(quoted)]
        assert not quoted or blocks[:1] == ["paragraph_open"], "a quotation opens a block"
        assert not re.search(r"<\s*/", quoted), "a quotation closes a tag"
    assert all(0 <= passage.start < passage.stop <= len(text) for passage, _ in found.passages)


def fuzz_guard(choice: int, text: str) -> None:
    """No text makes the guard fail, and none hides a credential that stands on a line of its own."""
    if refusal := guard.check(text):
        assert 1 <= refusal.line <= text.count("\n") + 1, "a refusal names a line that the text lacks"
    middle = len(text) // 2
    planted = f"{text[:middle]}\n{FORMS[choice % len(FORMS)].format(SECRET)}\n{text[middle:]}"
    refusal = guard.check(planted)
    assert refusal, "a credential passed"
    assert SECRET[:8] not in refusal.reason + guard.printable(planted), "a credential was repeated"


def reader_seeds() -> Iterator[tuple[int, str]]:
    yield from ((KINDS.index(kind), text) for kind, text in ARTIFACTS.items())
    for path in sorted(EXAMPLES.rglob("*.md")):
        yield KINDS.index(artifact_kind(path.name) or "document"), path.read_text("utf-8")


def guard_seeds() -> Iterator[tuple[int, str]]:
    for choice, form in enumerate((*FORMS, "Authorization: Basic {}", "---\nretain: {}\n---\n")):
        yield from ((choice, form.format(value)) for value in (SECRET[::-1], "c2hvcDpsYW1w", "${TOKEN}", "no"))
    yield from ((choice, text[:600]) for choice, text in reader_seeds())


def timed(target: Callable[[int, str], None]) -> Callable[[bytes], None]:
    def one(data: bytes) -> None:
        if len(data) >= 3:
            began = time.process_time()
            target(data[0], text_of(data))
            assert time.process_time() - began < MOST_CPU_S, "it took too long"

    return one


def main() -> None:
    targets = {"reader": (fuzz_reader, reader_seeds, READER_WORDS), "guard": (fuzz_guard, guard_seeds, GUARD_WORDS)}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        raise SystemExit(__doc__)
    (target, seeds, words), flags = targets[sys.argv[1]], sys.argv[2:]
    scratch = Path(tempfile.mkdtemp(prefix=f"phasemem-fuzz-{sys.argv[1]}-"))
    print(f"The corpus and any findings are in {scratch}", file=sys.stderr)
    (corpus := scratch / "corpus").mkdir()
    for number, (choice, text) in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(bytes([choice, 0, 0]) + text.encode())
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (scratch / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    defaults = [f"-dict={scratch / 'words'}", f"-artifact_prefix={scratch}/", *LIMITS]
    inputs = [] if any(not flag.startswith("-") for flag in flags) else [str(corpus)]
    atheris.Setup([sys.argv[0], *defaults, *flags, *inputs], timed(target))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
