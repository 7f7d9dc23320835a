"""A file's story for a person: short, even where the file has hundreds of commits."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from phasemem.cli.lines import cited, code_lines, shortened
from phasemem.model import CodeCommit, FileEvent, FileStory, Item
from phasemem.text import quoting
from phasemem.text.code_marks import short_commit

_TEXT_CHARS = 200
_SUBJECT_CHARS = 100
#: Of a longer run of commits, only the last ones and those that add, move or delete the file are listed.
_MOST_IN_A_RUN = 5
_MOST_OF_A_PHASE = 2
_NO_DATE = " " * len("2026-03-01")


def story_lines(story: FileStory) -> Iterator[str]:
    formerly = f" (formerly {', '.join(story.former_paths)})" if story.former_paths else ""
    yield quoting.one_line(f"{story.path}{formerly}") + "\n"
    if not story.events:
        yield "Nothing is on record."
    heading = None
    for is_commit, events in groupby(story.events, key=lambda event: event.kind == "commit"):
        if is_commit:
            commits = [event.commits[0] for event in events]
            yield from (f"{day} {line}" for day, line in _folded(commits, _MOST_IN_A_RUN))
            continue
        for event in events:
            if event.item:
                yield from _item_lines(event, event.item, is_under_phase=bool(event.phase and event.phase == heading))
            else:
                heading = event.phase
                yield f"{event.date or _NO_DATE} {event.citation}: {shortened(event.text, _TEXT_CHARS)}"
                yield from (f"{_NO_DATE}   {line}" for _, line in _folded(event.commits, _MOST_OF_A_PHASE))


def _item_lines(event: FileEvent, item: Item, is_under_phase: bool) -> Iterator[str]:
    margin = f"{_NO_DATE}  " if is_under_phase else event.date or _NO_DATE
    kind = f"ended {item.kind}" if event.ended else item.kind
    words = quoting.quote(item) if item.detail.get("issue") else shortened(item.text, _TEXT_CHARS)
    yield f"{margin} {kind}: {words} {cited(item)}"
    yield from (f"{_NO_DATE}     {line}" for line in code_lines(item))


def _folded(commits: Sequence[CodeCommit], most: int) -> Iterator[tuple[str, str]]:
    """A day and a line for each commit that is listed, and for each stretch of those that are not."""
    last = commits[-most:]
    for is_listed, grouped in groupby(commits, key=lambda commit: commit in last or commit.change != "changed"):
        stretch = list(grouped)
        if is_listed or len(stretch) == 1:
            yield from ((commit.date, _commit_line(commit)) for commit in stretch)
        else:
            span = f"{short_commit(stretch[0].commit)} to {short_commit(stretch[-1].commit)}"
            yield stretch[0].date, f"{len(stretch)} commits, {span}"


def _commit_line(commit: CodeCommit) -> str:
    line = f"commit {short_commit(commit.commit)}: {shortened(commit.subject, _SUBJECT_CHARS)}"
    if commit.old_path:
        return f"{line} (moved from {quoting.one_line(commit.old_path)})"
    return line if commit.change == "changed" else f"{line} ({commit.change})"
