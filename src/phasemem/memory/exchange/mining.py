"""File a folder of Markdown and text, leaving out what git would."""

import os
from collections.abc import Iterator

from phasemem.checkout.project import MAX_FILE_BYTES, nearest_top
from phasemem.errors import Refused, UsageError
from phasemem.files import decode, is_inside, read_bytes
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import BRIEF_NAME, Capture

ROOM = "documents"
_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc")
_NEVER = ("node_modules", "__pycache__", "site-packages")


def mine(space: Workspace, place: str, room: str | None) -> list[Capture]:
    """A project's own files are followed from then on. Files outside it are filed as they are now."""
    project = space.project
    if not os.path.isdir(place) and not place.lower().endswith(_SUFFIXES):
        raise UsageError(f"mine reads {', '.join(_SUFFIXES)} files; a conversation needs --transcripts")
    if not project.holds(place):
        if place.startswith(project.root + os.sep):
            raise Refused(f"{project.relative(place)} is a link that leads out of the project; name its target")
        results = []
        # From the top of whichever repository it is in, whose .gitignore applies.
        for path in _walk(place, nearest_top(place if os.path.isdir(place) else os.path.dirname(place))):
            if space.deadline.passed:
                break
            try:
                results.append(
                    filing.file_unfollowed(space, path, "document", room or ROOM, read_bytes(path, MAX_FILE_BYTES))
                )
            except OSError as error:
                results.append(Capture(None, path, room or ROOM, "refused", error.strerror))
        return results
    sources = {project.relative(path) for path in _walk(os.path.realpath(place), project.root)}
    found = survey(space, sources, kind="document")
    entries = [entry for entry in found.entries if entry.artifact.source in sources and not found.is_forgotten(entry)]
    return filing.capture(space, found, entries, space.deadline, room)


def _walk(place: str, top: str) -> Iterator[str]:
    """The .gitignore files count from `top` down, whether or not this is a repository."""
    from pathspec import GitIgnoreSpec

    if not os.path.isdir(place):
        yield place
        return

    def below(folder: str, rules: list[tuple[str, GitIgnoreSpec]]) -> Iterator[str]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        for name in (".git/info/exclude", ".gitignore"):
            try:
                lines = decode(read_bytes(os.path.join(folder, name), MAX_FILE_BYTES)).split("\n")
                rules = [(folder, GitIgnoreSpec.from_lines(lines)), *rules]
            except (OSError, ValueError):
                continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            # The folder that was asked for is entered, and so is each on the way to it, hidden or ignored.
            if is_folder and is_inside(place, entry.path):
                yield from below(entry.path, rules)
                continue
            if not is_inside(folder, place) or entry.name.startswith(".") or entry.name in _NEVER:
                continue
            names = ((os.path.relpath(entry.path, base).replace(os.sep, "/"), spec) for base, spec in rules)
            verdicts = (spec.check_file(name + "/" * is_folder).include for name, spec in names)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if is_folder:
                yield from below(entry.path, rules)
            elif entry.name.lower().endswith(_SUFFIXES) and entry.name != BRIEF_NAME and is_inside(entry.path, top):
                yield entry.path

    place, top = os.path.realpath(place), os.path.realpath(top)
    yield from below(top, [])
