"""Read a command line just far enough to find its project and settings, without argparse."""

from phasemem import config
from phasemem.errors import UsageError

_SHARED_FLAGS = ("--project", "--ws", "--set", *config.SETTING_FLAGS)


class Arguments:
    """Lenient: what is wrong is noted in `fault`, and what is not understood is left in `others`."""

    def __init__(self, arguments: list[str], *own_flags: str) -> None:
        self.fault = ""
        self.options: dict[str, str] = {}
        self.settings: dict[str, object] = {}
        self.others: list[str] = []
        assigned: dict[str, object] = {}
        rest = arguments[::-1]
        while rest:
            word = rest.pop()
            flag, equals, value = word.partition("=")
            if flag not in _SHARED_FLAGS and flag not in own_flags:
                self.others.append(word)
            elif not (equals or (rest and not rest[-1].startswith("--"))):
                self.fault = f"{flag} needs a value"
            elif flag == "--set":
                try:
                    assigned.update([config.assignment(value if equals else rest.pop())])
                except UsageError as error:
                    self.fault = str(error)
            elif flag in config.SETTING_FLAGS:
                self.settings[config.SETTING_FLAGS[flag]] = value if equals else rest.pop()
            else:
                self.options[flag] = value if equals else rest.pop()
        self.settings |= assigned
