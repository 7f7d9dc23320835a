"""Read a command line just far enough to find its project and settings, without argparse."""

from phasemem import config
from phasemem.errors import UsageError

_SHARED_FLAGS = ("--project", "--ws", "--set", *config.SETTING_FLAGS)


class Arguments:
    """Lenient: what is wrong is noted in `fault`, and what is not understood is left in `others`."""

    def __init__(self, arguments: list[str], *own_flags: str) -> None:
        """`own_flags` are the flags with a value that this command takes besides the shared ones."""
        self.fault = ""
        #: By flag, those that are no setting.
        self.options: dict[str, str] = {}
        self.settings: dict[str, object] = {}
        self.others: list[str] = []
        self._assigned: dict[str, object] = {}
        unread = list(arguments)
        while unread:
            word = unread.pop(0)
            flag, equals, value = word.partition("=")
            if flag not in _SHARED_FLAGS and flag not in own_flags:
                self.others.append(word)
            elif equals:
                self._take(flag, value)
            elif unread and not unread[0].startswith("--"):
                self._take(flag, unread.pop(0))
            else:
                self.fault = f"{flag} needs a value"
        # As in the full parser, `--set` wins over a setting's own flag wherever it stands.
        self.settings |= self._assigned

    def _take(self, flag: str, value: str) -> None:
        if flag == "--set":
            try:
                key, assigned = config.assignment(value)
                self._assigned[key] = assigned
            except UsageError as error:
                self.fault = str(error)
        elif flag in config.SETTING_FLAGS:
            self.settings[config.SETTING_FLAGS[flag]] = value
        else:
            self.options[flag] = value
