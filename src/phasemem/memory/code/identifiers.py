"""Which source files have an identifier, and which commit took it from the last of them."""

import re
from collections.abc import Collection

from phasemem.checkout.repository import GitTooSlow
from phasemem.files import read_bytes
from phasemem.memory.code.answers import question
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.log import Commit
from phasemem.memory.code.tree import Tree, is_source

#: Through how many moves from file to file an identifier is followed.
_MOST_MOVES = 8
_MOST_HOLDERS = 50
_LARGEST_FILE_BYTES = 5 * 2**20


def holders_at(code: Codebase, commit: str, names: Collection[str]) -> dict[str, list[str]]:
    """For each name, the project's source files that have it in that commit."""

    def ask(unknown: list[str]) -> dict[str, list[str]]:
        found = code.git.holders(commit, unknown, Tree(code.git.files(commit)).places(code.inside))
        return {name: sorted(filter(is_source, found[name]))[:_MOST_HOLDERS] for name in unknown}

    return code.answers.for_each({name: question("holders", commit, code.inside, name) for name in names}, ask)


def in_use(code: Codebase, names: Collection[str]) -> set[str]:
    """Those that HEAD has anywhere in the repository, even outside the project's folder."""

    def ask(unknown: list[str]) -> dict[str, bool]:
        found = code.git.holders(code.head, unknown, code.tree.places(""))
        return {name: name in code.tree.words or any(map(is_source, found[name])) for name in unknown}

    is_used = code.answers.for_each({name: question("in use", name) for name in names}, ask, basis=code.head)
    return {name for name, answer in is_used.items() if answer}


def remover(code: Codebase, name: str, since: Commit, holders: list[str]) -> str:
    """The commit that removed an identifier which `holders` had at `since`. Empty when none can be named."""
    removed_in = ""
    for _ in range(_MOST_MOVES):
        commit = _last_to_change(code, name, since, holders)
        if not commit:
            return removed_in
        left = holders_at(code, commit, [name])[name]
        if not left:
            return commit
        # What is left may be on a branch's copy of files from which another branch had already removed it.
        removed_in = commit if set(left).isdisjoint(holders) else ""
        since = code.log.by_id[commit]
        holders = left
    return ""


def _last_to_change(code: Codebase, name: str, since: Commit, paths: list[str]) -> str:
    touching = {step.commit.index for path in paths for step in code.log.steps.get(path, ())}
    commits = [code.log.commits[index].id for index in sorted(touching, reverse=True) if index > since.index]
    if not commits:
        return ""
    asked = question("last to change", since.id, code.inside, name)
    basis = question(*commits)
    commit: str | None = code.answers.get(asked, basis)
    if commit is None:
        commit = code.git.first_to_change(name, commits, paths)
        code.answers.put(asked, commit, basis)
    return commit


def in_uncommitted_code(code: Codebase, names: Collection[str]) -> set[str]:
    """Those that a new or edited source file has."""
    found = set()
    for path in filter(is_source, code.uncommitted()):
        if code.git.is_late:
            raise GitTooSlow("the uncommitted files were not read in time")
        try:
            content = read_bytes(code.project.absolute(code.from_root(path)), _LARGEST_FILE_BYTES)
        except OSError:
            continue
        for name in names:
            word = name.encode()
            if word in content and re.search(rb"\b%s\b" % word, content):
                found.add(name)
    return found
