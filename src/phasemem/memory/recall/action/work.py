"""A piece of work in hand: its files, the commands that it runs, and what it says."""

import posixpath
import re
from dataclasses import dataclass

from phasemem.patterns import regex
from phasemem.planning.extraction import outlines
from phasemem.planning.syntax import prose
from phasemem.text import likeness
from phasemem.text.code_names import names_in

#: What a plan is to read, and the boilerplate that every plan has.
_ASIDE = regex(r"<(execution_context|context|threat_model|output)>.{0,20000}?</\1>", re.S)
_TASK_FILES = regex(r"<files>([^<]{0,4000})</files>")
_AIMS = regex(r"<(?:objective|name)>\s*([^<]{1,400})")
#: Where a plan writes commands: in its checks, in a code span, or in a shell block.
_COMMAND_TEXT = regex(
    r"<(?:automated|verify)>([^<]{1,2000})|`([^`\n]{1,200} [^`\n]{1,300})`|```(?:ba|z)?sh\n([^`]{1,4000})"
)
_NEXT_COMMAND = regex(r"&&|&amp;&amp;|\|\|?|[;\n]|\$\(")
_PROGRAM = regex(r"[a-z][a-z\d-]{1,30}")
#: Words that only lead up to the program, as in `uv run pytest` or `python -m mypy`.
_LEADS = frozenset(
    "run exec env time sudo npx uvx uv poetry bundle micromamba conda python python3 npm pnpm yarn make".split()
)
_SHELL_WORDS = frozenset("cd echo test ls cat head tail wc if then fi for do done true false exit set export".split())
_MOST_AIMS = 8


@dataclass(frozen=True, slots=True)
class Work:
    #: The paths that it changes.
    files: tuple[str, ...]
    #: The stems of its words, each with how it spells that.
    words: dict[str, str]
    #: Of files, functions and libraries.
    names: frozenset[str]
    #: The programs that it runs.
    tools: frozenset[str] = frozenset()
    #: Its objective and the names of its tasks.
    aims: tuple[str, ...] = ()

    @property
    def extensions(self) -> set[str]:
        """Those of its code. Every kind of work writes Markdown."""
        return {posixpath.splitext(path)[1] for path in self.files} - {"", ".md"}


def of_plan(text: str) -> Work:
    told = _ASIDE.sub(" ", text)
    in_tasks = prose.file_paths(" ".join(_TASK_FILES.findall(told)))
    listed = [*outlines.files_of(text), *in_tasks] or [path for path in prose.file_paths(told) if "/" in path]
    files = [path for path in dict.fromkeys(listed) if not path.startswith(".planning/")]
    aims = [" ".join(aim.split()) for aim in _AIMS.findall(told)] or [" ".join(told[:2000].split())]
    return Work(tuple(files), likeness.spelled(told), names_in(told), _tools(told), tuple(aims[:_MOST_AIMS]))


def _tools(text: str) -> frozenset[str]:
    tools = set()
    for in_check, in_span, in_block in _COMMAND_TEXT.findall(text):
        for command in _NEXT_COMMAND.split(in_check or in_span or in_block):
            words = [word for word in command.split() if _PROGRAM.fullmatch(posixpath.basename(word))]
            is_command = bool(words) and (not in_span or words[0] in _LEADS or " -" in command)
            for word in map(posixpath.basename, words if is_command else ()):
                tools.add(word)
                if word not in _LEADS:
                    break
    return frozenset(tools - _SHELL_WORDS - {"run", "exec"})
