"""What memory says of a long history, byte for byte. `UPDATE_GOLDEN=1 pytest tests/golden` accepts a change."""

import os
from pathlib import Path

import invented_shop
import pytest
from kit import Checkout

EXPECTED = Path(__file__).parent / "expected"
QUESTIONS = [
    "retry failed deliveries",
    "Redis queue",
    "why were totals off by a cent",
    "webhook_signatures.py",
    "how long are audit trails kept",
    "gift cards tenant",
    "what was put off for the mobile view",
    "two workers lock",
]


def lines(items):
    return "".join(f"{item.kind} [{item.citation}] {item.text[:90]!r}\n" for item in items)


def answers(palace):
    for phase in (14, 20, 27, 31, 36):
        recall = palace.recall(phase, write=False)
        related = "".join(f"{each.dir}\n" for each in recall.phases)
        reasons = "".join(f"{name}: {reason}\n" for name, reason in recall.reasons.items())
        yield f"brief-{phase}", f"{recall.text}\n{related}\n{reasons}"
    yield "topic", palace.recall(topic="failed deliveries and their retries").text
    yield "wake-up", palace.wake_up().text
    searches = [f"? {question}\n{lines(palace.search(question, limit=6).items)}" for question in QUESTIONS]
    searches.append(f"? as of 14\n{lines(palace.search('failed deliveries', as_of=14, limit=6).items)}")
    searches.append(f"? history\n{lines(palace.search('failed deliveries', history=True, limit=12).items)}")
    yield "searches", "\n".join(searches)
    yield "why", lines(palace.why("3 D-01").chain)
    yield "check", "".join(f"{each.kind} {each.message}\n" for phase in range(25, 37) for each in palace.check(phase))
    yield "facts", "".join(f"{f.subject} {f.predicate} {f.object} {f.valid_to}\n" for f in palace.facts("dead letters"))
    yield "diary", "\n".join(entry.text for entry in palace.read_diary(last=2))


@pytest.fixture
def shop(tmp_path):
    return invented_shop.write(Checkout(tmp_path / "shop"))


def test_every_answer_is_as_it_was(shop):
    with shop.palace() as palace:
        given = dict(answers(palace))
    if os.environ.get("UPDATE_GOLDEN"):
        for name, text in given.items():
            (EXPECTED / f"{name}.txt").write_bytes(text.encode())
    assert given == {path.stem: path.read_bytes().decode() for path in EXPECTED.iterdir()}


def test_with_the_model_the_same_subjects_come_first(shop, model):
    """Not byte for byte: a quantized model's output differs a little from one processor to the next."""
    with shop.palace() as palace:
        brief = palace.recall(36, write=False)
        assert {"12-audit", "24-audit", "35-refunds"} <= {each.dir.rpartition("/")[2] for each in brief.phases}
        decisions = [item for item in brief.items if item.kind == "decision"]
        assert sum(item.phase.endswith("audit") for item in decisions[:10]) >= 7
        assert brief.left_out > 300
        assert "lost a cent" in palace.search("amounts were slightly wrong after rounding").items[0].text
        assert "Password resets" in palace.search("forgotten credentials").items[0].text
