"""What a failed command's output says, without what differs from one time to the next."""

import re

from phasemem.patterns import regex
from phasemem.text import typography

#: Of a longer output, the start and the end are read.
MOST_CHARS = 200_000
_LINE_CHARS = 400
_FRAME_CHARS = 100
_MOST_LINES = 12
#: Up to this length a text is someone's own description, and all of it counts.
_DESCRIPTION_CHARS = 400

_LEAST_WORDS_OF_A_SENTENCE = 6
_OPENS_AS_A_MESSAGE = regex(r"(?:\S+ ){0,2}\S+:\s")
_COLOUR = regex(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)")
_FOLDERS = regex(r"(?<![\w.@~+-])(?:[A-Za-z]:|file://)?[\\/](?:[\w.@~+-]{1,100}+[\\/]){2,40}")
_CHANGING = regex(
    r"(?:(?<=\.[a-z])|(?<=\.[a-z]{2})|(?<=\.[a-z]{3})|(?<=\.[a-z]{4}))(?::\d+){1,2}|\(\d+,\d+\)|\bline \d+"
    r"|\b0x[\da-f]+\b|\b(?=[a-f-]*\d)[\da-f][\da-f-]{6,}\b"
    r"|\b\d{4}-\d\d-\d\d(?:[T ][\d:.,]+Z?)?|\b[\d.]+ ?m?s\b",
    re.I,
)
#: One message over three lines: what failed, the name of a field, and its indented fault.
_NAME_ON_ITS_OWN_LINE = regex(r"\r?\n(?:E {3})?([A-Za-z_][\w.]{1,80})\r?\nE? {2,8}(?=\w)")
#: A line of a stack, a ruler, a count of tests, or the host's own remark on the exit code.
_FRAME = regex(
    r"\s*(?:File \"|at \S|Traceback \(|\d+: +(?:0x|\w+::)|[\W\d_]*$|(?:Command exited with|Exit) code|note: run with"
    r"|During handling|The above exception|Node\.js v|make(?:\[\d+\])?: \*\*\*"
    r"|[=\s]*(?:Tests?:?\s+)?\d+ (?:failed|passed)\b|=+ (?:FAILURES|ERRORS) =)"
)
#: The code that failed, as pytest, Python, Jest and compilers echo it. It may name an error that did not happen.
_ECHOED_CODE = regex(r"> {3}|\s+(?:raise|except|with|def|assert) |[>\s]*\d+ +\| ")
_TELLS_OF_FAILURE = regex(
    r"(?i:error|exception|fail|fatal|panic|cannot|can't|couldn't|could not|unable|not found|no such|denied|refused"
    r"|invalid|missing|unexpected|undefined|unused|timed? ?out|required|not installed|modified by|warning"
    r"|错误|失败|erro\b)|^E {2,}|\b[A-Z]{1,4}\d{3,5}\b|\bE[A-Z]{4,}\b"
)


def telling_lines(output: str) -> list[str]:
    """The lines that say what went wrong. In a long output those are the first few and the last few."""
    if len(output) > MOST_CHARS:
        output = f"{output[: MOST_CHARS // 2]}\n{output[-MOST_CHARS // 2 :]}"
    text = _NAME_ON_ITS_OWN_LINE.sub(r" \1 ", typography.plain(_COLOUR.sub("", output)))
    lines = [line[:_LINE_CHARS] for line in text.splitlines() if line.strip()]
    if len(lines) > 2 or len(text) > _DESCRIPTION_CHARS:
        said = [line for line in lines if not _is_around_the_message(line[:_FRAME_CHARS])]
        lines = [line for line in said if _TELLS_OF_FAILURE.search(line)] or said
    distinct = list(dict.fromkeys(map(_lasting, _at_the_ends(lines, 10 * _MOST_LINES))))
    return _at_the_ends([line for line in distinct if line], _MOST_LINES)


def is_a_description(text: str) -> bool:
    """Whether it is a sentence or two, and not a program's message, which opens with a name and a colon."""
    text = text.strip()
    if len(text) > _DESCRIPTION_CHARS or text.count("\n") > 1 or _OPENS_AS_A_MESSAGE.match(text):
        return False
    return len(text.split()) >= _LEAST_WORDS_OF_A_SENTENCE


def _is_around_the_message(line: str) -> bool:
    return bool(_FRAME.match(line) or _ECHOED_CODE.match(line))


def _lasting(line: str) -> str:
    return " ".join(_CHANGING.sub(" ", _FOLDERS.sub(" ", line)).split())


def _at_the_ends(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[: most // 2], *lines[-most // 2 :]]
