"""What has become of the paths that a commit had."""

from collections.abc import Collection

from phasemem import guard
from phasemem.memory.code.answers import question
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.log import Step
from phasemem.memory.code.tree import Tree, is_planning
from phasemem.model import CodeName


def meant_at(code: Codebase, commit: str, names: Collection[str]) -> dict[str, list[str]]:
    """For each name, the commit's files that it may mean."""

    def ask(unknown: list[str]) -> dict[str, list[str]]:
        tree = Tree(code.git.files(commit))
        return {name: tree.meant(name, code.inside) for name in unknown}

    return code.answers.for_each({name: question("path", commit, code.inside, name) for name in names}, ask)


def fate(code: Codebase, name: str, paths: list[str]) -> CodeName | None:
    """`paths` are what `name` may have meant. None when there is nothing sure to say."""
    if not paths:
        return None
    present = code.tree.paths
    is_folder = name.endswith("/")
    if not present.isdisjoint(paths) or (is_folder and code.tree.meant(name, code.inside)):
        return CodeName(name, "present")
    steps = [step for path in paths if (step := code.log.departure(path, present))]
    if len(steps) < len(paths):
        return None
    last = max(steps, key=lambda step: step.commit.index).commit.id
    if not any(map(_is_move, steps)):
        # One of that name in another folder may be what was meant, or be this one rewritten beyond git's knowing it.
        has_namesake = code.tree.has_folder(name) if is_folder else code.tree.ending_in(name)
        # What git has been told to ignore, such as a build's output, has left the repository and not the project.
        return None if has_namesake or code.is_ignored(paths[0]) else CodeName(name, "gone", commit=last)
    if is_folder:
        now = _new_folder(code.inside + name, paths, steps)
    else:
        now = steps[0].touch.path if len(steps) == 1 else ""
    if not now or guard.credential(now):
        return None
    return CodeName(name, "moved", code.from_root(now), last)


def _is_move(step: Step) -> bool:
    return step.touch.status == "R" and not is_planning(step.touch.path)


def _new_folder(folder: str, paths: list[str], steps: list[Step]) -> str:
    """Where most of a folder's files are now, under their own names. Empty if they were scattered."""
    folders = []
    for path, step in zip(paths, steps, strict=True):
        below = path.removeprefix(folder)
        if _is_move(step) and step.touch.path.endswith(f"/{below}"):
            folders.append(step.touch.path.removesuffix(below))
    return next((each for each in set(folders) if folders.count(each) * 2 > len(paths)), "")
