"""The log line of one hook run."""

from phasemem import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.ipc.wire import Reply

#: A point's name is whatever the caller typed, so only its start is shown.
POINT_CHARS = 40


def note(root: str, point: str, phase: str | None, reply: "Reply", seconds: float) -> None:
    is_skip = reply["status"] == "skipped"
    log.write(
        "warning" if is_skip else "info",
        "skip" if is_skip else "hook",
        project=root.encode("utf-8", "backslashreplace").decode(),
        point=point[:POINT_CHARS],
        phase=reply.get("phase") or phase,
        reason=reply["reason"],
        seconds=round(seconds, 3),
    )
