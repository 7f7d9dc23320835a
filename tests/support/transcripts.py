"""Reading a page's `console` blocks, and typing their commands as a reader would."""

import doctest
import os
import re
import shlex
import subprocess
from dataclasses import dataclass

import forked

#: A call with nothing in it for a shell to expand or redirect. A hook starts a worker, so it needs a real program.
_PLAIN_CALL = re.compile(r"phasemem (?!hook)[^$`|&;<>~*#\\]*")


@dataclass(frozen=True)
class Step:
    """A command that a page shows, and the output that the page promises."""

    command: str
    #: Standard output, then standard error. `...` stands for any text.
    output: str

    def shows(self, printed):
        checker = doctest.OutputChecker()
        return checker.check_output(self.output.strip("\n"), printed.strip("\n"), doctest.ELLIPSIS)


def steps_of(text):
    steps = []
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", text):
        for typed in re.split(r"(?m)^\$ ", block)[1:]:
            command, output = typed.split("\n", 1)
            steps.append(Step(command, output))
    return steps


class Terminal:
    """Runs each command in a new shell, and keeps the working folder and the exported variables between them."""

    def __init__(self, folder, scratch, **variables):
        self._variables = {**os.environ, **variables, "PWD": str(folder)}
        self._variables_file = scratch / "variables"

    def type(self, command):
        """Returns what the command printed."""
        keep_variables = shlex.quote(f"env -0 > {shlex.quote(str(self._variables_file))}")
        done = subprocess.run(
            ["bash", "-c", f"trap {keep_variables} EXIT\n{command}"],
            cwd=self._variables["PWD"],
            env=self._variables,
            input=b"",
            capture_output=True,
            timeout=120,
        )
        assignments = self._variables_file.read_text().rstrip("\0").split("\0")
        self._variables = dict(each.split("=", 1) for each in assignments)
        return _printed(done)

    def type_quickly(self, command):
        """The same, but a plain call of phasemem is forked, which spares most of a second of imports."""
        if not (forked.IS_POSSIBLE and _PLAIN_CALL.fullmatch(command)):
            return self.type(command)
        arguments = shlex.split(command)[1:]
        return _printed(forked.run(arguments, self._variables["PWD"], self._variables, b""))


def _printed(done):
    return (done.stdout + done.stderr).decode()
