"""Agents side by side: the registry, claims, handoffs, and decisions with their reasons."""

import contextlib
import subprocess
import sys

import pytest
from kit import Checkout
from palace_kit import PASSWORD, SECRET, call, files_holding, section, sql, triples

from phasemem.errors import NotFound, Refused, UsageError

_RACER = """
import sys
from phasemem import Palace
with Palace(sys.argv[1], deadline_s=100) as palace:
    print("ready", flush=True)
    for line in sys.stdin:
        done = palace.claim(line.strip(), agent=sys.argv[2], ttl_s=3600)
        print(sys.argv[2] if done.granted else done.conflicts[0].agent, done.granted, flush=True)
"""


def racer(project, name):
    pipe = subprocess.PIPE
    command = [sys.executable, "-P", "-c", _RACER, project.root, name]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)


def pass_time(seconds):
    for table in ("sessions", "claims", "handoffs"):
        sql(f"UPDATE {table} SET expires = expires - {seconds}")


def held(project):
    return {claim.path: claim.agent for claim in call(project, "sessions").claims}


@pytest.mark.real
def test_six_processes_racing_for_one_claim_give_one_winner_every_time(project):
    with contextlib.ExitStack() as stack:
        racers = [stack.enter_context(racer(project, f"agent{n}")) for n in range(6)]
        assert [each.stdout.readline() for each in racers] == ["ready\n"] * 6
        winners = {}
        for n in range(100):
            # All six wait on their input, which is the barrier. The first round also races to create the palace.
            for each in racers[n % 6 :] + racers[: n % 6]:
                each.stdin.write(f"src/part{n}.py\n")
            holders, granted = zip(*(each.stdout.readline().split() for each in racers), strict=True)
            assert granted.count("True") == 1 and len(set(holders)) == 1
            winners[f"src/part{n}.py"] = holders[0]
    assert held(project) == winners


def test_a_killed_holders_claim_expires(project):
    with racer(project, "ada") as holder:
        holder.stdin.write("src\n")
        assert [holder.stdout.readline() for _ in range(2)] == ["ready\n", "ada True\n"]
        holder.kill()
    refused = project.run("claim", "src/tax.py", "--agent", "bo")
    assert refused.returncode == 1 and b"src is held by ada until" in refused.stderr
    pass_time(3600)
    assert project.json("claim", "src/tax.py", "--agent", "bo")["granted"]
    assert held(project) == {"src/tax.py": "bo"}


@pytest.mark.parametrize(
    ("path", "is_free"),
    [
        ("src/tax", False),
        ("./src/../SRC/tax/", False),
        ("src", False),
        (".", False),
        ("src/tax/a.py", False),
        ("src/taxes", True),
        ("docs", True),
    ],
)
def test_a_folder_covers_what_is_in_it_and_claims_are_all_or_none(project, path, is_free):
    call(project, "claim", "src/tax", agent="ada")
    assert call(project, "claim", "README.md", path, agent="bo").granted == is_free
    assert ("README.md" in held(project)) == is_free


def test_renewing_and_releasing(project):
    call(project, "claim", "src", "docs", "tests", agent="ada")
    pass_time(500)
    call(project, "claim", "src", "docs", agent="ada")
    pass_time(500)
    assert held(project) == {"src": "ada", "docs": "ada"}
    assert project.json("release", "src", "--agent", "bo", code=1)["conflicts"][0]["agent"] == "ada"
    call(project, "release", "SRC", agent="ada")
    assert held(project) == {"docs": "ada"}
    call(project, "release", agent="ada")
    assert held(project) == {}


def test_claims_hold_across_worktrees_and_not_across_projects(project, tmp_path):
    project.commit()
    project.git("worktree", "add", tmp_path / "second")
    (project.root / "src").mkdir()
    project.json("claim", "tax.py", "--agent", "ada", cwd=project.root / "src")
    assert not call(Checkout(tmp_path / "second"), "claim", "src/tax.py", agent="bo").granted
    assert call(Checkout(tmp_path / "depot"), "claim", "src/tax.py", agent="bo").granted


@pytest.mark.parametrize(
    "wrong", [{"path": "../other"}, {"path": " "}, {"agent": "<a>"}, {"ttl_s": 0}, {"ttl_s": float("nan")}], ids=str
)
def test_a_claim_that_makes_no_sense(project, wrong):
    given = {"path": "src", "agent": "ada"} | wrong
    with pytest.raises(UsageError):
        call(project, "claim", given.pop("path"), **given)


def test_the_registry(project):
    project.commit()
    (first,) = project.json("sessions", "register", "--agent", "ada")["sessions"]
    assert first["branch"] == "main"
    call(project, "register", "bo")
    pass_time(800)
    call(project, "register", "ada")
    pass_time(800)
    assert [(each.agent, each.since) for each in call(project, "sessions").sessions] == [("ada", first["since"])]
    call(project, "claim", "src", agent="ada")
    assert project.json("sessions", "leave", "--agent", "ada") == {"sessions": [], "claims": []}


def test_a_handoff_on_the_command_line(project):
    push = ("handoff", "push", "Finish the tax table", "--agent", "ada", "--path", "src", "--next", "Add Norway")
    pushed = project.json(*push)
    assert (pushed["state"], pushed["paths"], pushed["next_steps"]) == ("pending", ["src"], ["Add Norway"])
    assert project.json("handoff", "accept", pushed["id"], "--agent", "bo")["recipient"] == "bo"
    assert project.json(*push)["id"] == pushed["id"]
    assert b"accepted, normal, from ada to bo" in project.run("handoff").stdout


@pytest.mark.parametrize(
    ("to", "steps", "state"),
    [
        (None, "accept bo, complete bo", "completed"),
        (None, "accept bo, accept bo, accept cy refused, complete cy refused", "accepted"),
        (None, "complete bo refused, complete ada, accept bo refused, cancel ada refused", "completed"),
        ("bo", "accept cy refused, cancel bo refused", "pending"),
        ("bo", "accept bo, cancel ada, complete bo refused", "cancelled"),
    ],
)
def test_who_may_move_a_handoff_where(project, to, steps, state):
    name = call(project, "push_handoff", "Finish the tax table", agent="ada", to=to).id
    for action, agent, *is_refused in map(str.split, steps.split(",")):
        with pytest.raises(Refused) if is_refused else contextlib.nullcontext():
            call(project, "move_handoff", name, action, agent=agent)
    assert [each.state for each in call(project, "handoffs", everything=True)] == [state]
    assert bool(call(project, "handoffs")) == (state in ("pending", "accepted"))


def test_handoffs_are_listed_by_urgency_and_expire(project):
    for_bo = call(project, "push_handoff", "Finish the tax table", agent="ada", to="bo")
    for_all = call(project, "push_handoff", "Finish the tax table", agent="ada")
    urgent = call(project, "push_handoff", "Mend the till", agent="ada", priority="high")
    assert call(project, "handoffs", agent="cy") == [urgent, for_all]
    pass_time(3 * 86400)
    assert call(project, "handoffs") == []
    with pytest.raises(Refused, match="expired"):
        call(project, "move_handoff", for_bo.id, "accept", agent="bo")
    with pytest.raises(NotFound):
        call(project, "move_handoff", "nothing", "accept", agent="bo")


def test_the_guard_and_read_only_hold(project, home):
    for operation, text, more in (
        ("push_handoff", SECRET, {}),
        ("push_handoff", f"[no-memory] {PASSWORD}", {}),
        ("push_handoff", "Mend the till", {"blockers": [SECRET]}),
        ("push_handoff", "Mend the till", {"paths": [SECRET]}),
        ("claim", SECRET, {}),
        ("claim", "src", {"settings": {"read_only": True}}),
    ):
        with pytest.raises(Refused):
            call(project, operation, text, agent="ada", **more)
    assert call(project, "save", "Use queues.", alternatives=[SECRET]).outcome == "refused"
    assert not files_holding(PASSWORD, home)


def test_a_decisions_reasons_join_the_graph(project):
    reasons = ("--rationale", "Tills go\noffline", "--alternative", "Direct calls", "--alternative", "Nightly files")
    saved = project.json("save", "Orders travel by queue.", *reasons)
    assert saved["room"] == "decisions"
    facts = [(predicate, thing) for _, predicate, thing in triples(project, "queue")]
    assert {("because", "Tills go offline"), ("rejected", "Direct calls"), ("rejected", "Nightly files")} < set(facts)
    assert "decided" in dict(facts)
    call(project, "forget", saved["id"])
    assert triples(project) == []


def test_the_wake_up_shows_pending_handoffs_and_others_claims(project):
    project.phase("01-invoices", "Invoices round half to even.")
    call(project, "claim", "src", agent="ada")
    call(project, "claim", "docs", agent="bo")
    waiting = call(project, "push_handoff", "Finish the tax table", agent="ada")
    call(project, "move_handoff", call(project, "push_handoff", "Mend the till", agent="ada").id, "accept", agent="cy")
    text = call(project, "wake_up", agent="bo").text
    assert section(text, "Pending handoffs") == f"- Finish the tax table [{waiting.id}, from ada to anyone]"
    assert section(text, "Claimed by other agents") == "- src: ada"
    pass_time(100)
    assert call(project, "wake_up", agent="bo").text == text

    call(project, "claim", *(f"lib/part{n}.py" for n in range(200)), agent="ada")
    text = call(project, "wake_up", agent="bo").text
    assert "And 193 more" in text and "half to even" in text


def test_one_text_where_a_list_is_wanted_is_not_split_into_letters(project):
    pushed = call(project, "push_handoff", "Finish it", agent="a", paths="src", blockers="CI", next_steps="Ship")
    assert (pushed.paths, pushed.blockers, pushed.next_steps) == (["src"], ["CI"], ["Ship"])
    saved = call(project, "save", "Use REST", alternatives="RPC")
    assert call(project, "show", saved.id).text == "Use REST\n\nAlternative: RPC"
    assert call(project, "import_export", "".join(call(project, "export"))).unchanged["drawer"] == 1
