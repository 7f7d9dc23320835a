"""What an open palace keeps between operations must be invisible: it answers as a new one does."""

import contextlib
import os
import random
import shutil
import time

import pytest
from kit import Checkout, context
from palace_kit import call, ledger_file, sql, sync

from phasemem import PhasememError
from phasemem.planning.layout import is_racy

GOODS = "invoices refunds tenants coupons parcels ledgers baskets receipts vouchers couriers".split()
VERBS = "expire rotate merge archive export lock".split()


class History:
    """A project that changes at random, by its files and by other processes' hands."""

    def __init__(self, project, seed):
        self.project, self.chance, self.count = project, random.Random(seed), 0
        for _ in range(4):
            self.add_phase()
        project.commit()
        project.git("branch", "side")

    def words(self):
        pick = self.chance.choice
        return f"{pick(GOODS).capitalize()} {pick(VERBS)} with {pick(GOODS)} after {pick((7, 30, 90))} days"

    def one_of(self, pattern):
        return self.chance.choice(sorted(self.project.planning.glob(pattern)) or [None])

    def decisions(self):
        return [each for each in call(self.project, "search", " ".join(GOODS), limit=40).items if each.label]

    def add_phase(self):
        self.count += 1
        earlier = f"Phase {self.chance.randint(1, self.count)} D-0{self.chance.randint(1, 2)}"
        last = self.chance.choice([f"{self.words()}; supersedes {earlier}", f"{self.words()}, as in {earlier}"])
        deferred = [f"{self.words()} in Phase {self.count + 1}"]
        self.project.phase(f"{self.count:02}-part", self.words(), self.words(), last, deferred=deferred)

    def finish(self):
        if folder := self.one_of("phases/*"):
            problem = (self.words(), self.words(), self.words(), "src/shop.py")
            self.project.finish(folder.name, self.words(), patterns=[self.words()], problems=[problem])

    def edit_in_place(self):
        """The same size and, as some tools leave it, the same time."""
        if path := self.one_of("**/*CONTEXT.md"):
            was = path.stat()
            path.write_text(path.read_text().replace("30 days", "45 days").replace("90 days", "30 days"))
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))

    def move_under_another_heading(self):
        if path := self.one_of("**/*CONTEXT.md"):
            headings = ["## Implementation Decisions", "## Decisions\n\n### Carried forward from earlier phases"]
            text = path.read_text()
            path.write_text(text.replace(*headings[:: 1 if headings[0] in text else -1]))

    def delete_file(self):
        if path := self.one_of("**/*SUMMARY.md"):
            path.unlink()

    def delete_phase(self):
        if folder := self.one_of("phases/*"):
            shutil.rmtree(folder)

    def archive(self):
        if folder := self.one_of("phases/*"):
            self.project.archive(f"v{self.count}.0", folder.name)

    def rename(self):
        if folder := self.one_of("phases/*"):
            folder.rename(f"{folder}-b")

    def opt_out(self):
        if path := self.one_of("**/*SUMMARY.md"):
            path.write_text(f"[no-memory]\n{path.read_text()}")

    def tick_off(self):
        lines = (f"- [{self.chance.choice(' x')}] Phase {n}: {self.words()}\n" for n in range(1, self.count + 1))
        self.project.write("ROADMAP.md", "".join(lines))

    def switch_branch(self):
        self.project.commit()
        self.project.git("checkout", "side" if "* main" in self.project.git("branch") else "main")

    def other_checkout(self):
        other = Checkout(self.project.root.with_name("other"))
        other.phase(f"{self.chance.randint(1, self.count):02}-part", self.words())
        sync(other, wing="shop")

    def loose_file(self):
        is_new = not (path := self.project.root / "rules.md").exists()
        path.write_text(context(self.words()))
        if is_new:
            call(self.project, "capture", path)

    def save(self):
        call(self.project, "save", self.words(), room=self.chance.choice(["decisions", "patterns"]))

    def write_diary(self):
        call(self.project, "write_diary", self.words(), phase=self.count)

    def rule(self):
        if len(found := self.decisions()) > 1:
            old, new = self.chance.sample(found, 2)
            call(self.project, "supersede", old.id, new.id, partial=self.chance.random() < 0.3)

    def forget(self):
        for item in self.decisions()[:1]:
            call(self.project, "forget", self.chance.choice([item.id, item.drawer]))

    def prune(self):
        call(self.project, "prune", **{self.chance.choice(["force", "force", "undo"]): True})

    def repair(self):
        call(self.project, "repair")

    def new_palace(self):
        shutil.rmtree(ledger_file().parent, ignore_errors=True)
        self.save()


CHANGES = [name for name in vars(History) if name[0] != "_" and name not in ("words", "one_of", "decisions")]


def answers(palace, query, last):
    asked = {
        "brief": lambda: palace.recall(last, write=False),
        "topic": lambda: palace.recall(topic=query),
        "hits": lambda: palace.search(query, limit=20),
        "history": lambda: palace.search(query, history=True),
        "facts": palace.facts,
        "wake-up": palace.wake_up,
    }
    said = {}
    for name, ask in asked.items():
        try:
            said[name] = ask()
        except PhasememError as error:
            said[name] = str(error)
    return said


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.real
def test_a_warm_palace_answers_as_a_cold_one_after_any_change(project, seed, request):
    if seed % 2:
        request.getfixturevalue("model")
    history, briefs = History(project, seed), set()
    changes = [*CHANGES, *["add_phase", "finish"] * 3]
    history.chance.shuffle(changes)
    with project.palace() as warm:
        for at, change in enumerate(changes):
            with contextlib.suppress(PhasememError):
                getattr(history, change)()
            # Nothing is kept of a file that was written this instant, and then there would be nothing to test.
            time.sleep(0.025)
            query, last = history.words(), max((p.name for p in project.planning.glob("phases/*")), default=None)
            with project.palace() as cold:
                order = [warm, cold] if history.chance.random() < 0.7 else [cold, warm]
                first, second = (answers(palace, query, last) for palace in order)
            for name in first:
                assert first[name] == second[name], f"{name} after {changes[: at + 1]}"
            briefs.add(getattr(first["brief"], "text", None))
    assert len(briefs) > len(changes) / 3


def test_an_unchanged_project_is_not_worked_out_again(project):
    project.phase("01-a", "Refunds take a fortnight")
    time.sleep(0.05)
    with project.served() as palace:
        view = palace.caught_up()
        assert palace.caught_up() is view
        call(project, "save", "Quinces are sold by weight")
        assert palace.caught_up() is not view


def test_an_open_palace_follows_one_that_was_deleted(project):
    with project.palace() as palace:
        palace.save("Quinces are sold by weight")
        shutil.rmtree(ledger_file().parent)
        assert palace.status().drawers == 0
        palace.save("Medlars are sold by the dozen")
    assert sql("SELECT text FROM items") == [("Medlars are sold by the dozen",)]


def test_a_file_is_racy_by_either_of_its_times():
    now, long_ago = time.time_ns() | 1, 10**9 + 1
    assert is_racy(f"5:{now}:{long_ago}", now) and is_racy(f"5:{long_ago}:{now}", now)
    assert not is_racy(f"5:{long_ago}:{long_ago}", now) and not is_racy("", now)
