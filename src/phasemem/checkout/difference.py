"""The files that have changed since some commit."""

from phasemem.checkout.repository import GitFailed, GitTooSlow, Repository
from phasemem.deadline import Deadline
from phasemem.errors import NotFound, UsageError


def changed_since(repository: Repository, ref: str, deadline: Deadline) -> list[tuple[str, ...]]:
    """Each file's path from the project's root, with the one that it had if it was renamed.

    It counts from where HEAD and `ref` parted, as a pull request does, and takes in what is not committed.
    """
    if not repository.exists:
        raise UsageError("this project is in no git repository, so there is no change to recall for")
    if ".." in ref:
        raise UsageError("give one commit, branch or tag, not a range; it is compared with the working tree")

    def git(*arguments: str) -> str:
        return repository.git(["--literal-pathspecs", *arguments], deadline).decode("utf-8", "replace")

    try:
        commit = git("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
    except GitTooSlow:
        raise
    except (GitFailed, ValueError):
        raise NotFound("git has no such commit, branch or tag here; in a shallow clone, fetch it first") from None
    try:
        commit = git("merge-base", commit, "HEAD").strip()
    except GitTooSlow:
        raise
    except GitFailed:
        pass  # A shallow clone does not know where they parted.

    inside = repository.from_top("")
    only_inside = ["--", inside] if inside else ["--"]
    listed = git(
        "diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", "--no-relative", commit, *only_inside
    )
    fields = iter(listed.split("\0")[:-1])
    changed = []
    for status in fields:
        old_then_new = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        changed.append(tuple(path.removeprefix(inside) for path in reversed(old_then_new)))
    untracked = git("ls-files", "-z", "--others", "--exclude-standard", *only_inside).split("\0")[:-1]
    return [*changed, *((path.removeprefix(inside),) for path in untracked)]
