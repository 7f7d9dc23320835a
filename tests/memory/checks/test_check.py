"""The plan check: three kinds of finding, and silence otherwise."""

import pytest
from palace_kit import PASSWORD, SECRET, call

TROUBLE = ("Totals drifted", "Tax was rounded twice", "Round once, on the total", "src/tax.py")


@pytest.fixture
def shop(project):
    project.phase("02-jobs", "Jobs run on a Redis queue", "Avatars are cached", deferred=["Gift wrapping — Phase 7"])
    project.finish("02-jobs", "A job runner", problems=[TROUBLE, ("Flaky", "A slow test", "Wait", "tests/test_tax.py")])
    project.phase("05-store", "Jobs move to a Postgres table. Supersedes phase 2 D-01.")
    project.phase("06-mail", "Receipts are mailed")
    return project


@pytest.mark.parametrize(
    "words",
    [
        "Enqueue the mail, per phase 2 D-01.",
        "Mail jobs run on the Redis queue.",
        "Enqueue the mail (phase 2 D-01). Remove the debug print.",
        "Enqueue the mail, per phase 2 D-01, so that old receipts go out.",
        "Replace the sleep in the Redis queue, following phase 2 D-01.",
    ],
)
def test_a_plan_that_leans_on_a_dead_decision_is_told_what_replaced_it(shop, words):
    source = shop.plan("06-mail", "Mail receipts.", body=f"{words}\n\n{words}")
    [finding] = call(shop, "check", 6)
    assert (finding.kind, finding.source, finding.item.label) == ("superseded", source, "D-01")
    assert (shop.root / source).read_text().split("\n")[finding.line - 1] == words
    assert "Redis queue" in finding.message and "Postgres table" in finding.message
    assert call(shop, "show", finding.citation).id == finding.item.id


def test_the_end_of_a_chain_is_what_is_quoted(shop):
    shop.phase("06-mail", "Jobs go through Kafka. Supersedes phase 5 D-01.")
    shop.plan("08-retry", "Retry jobs, per phase 2 D-01.")
    assert ["Kafka" in finding.replaced_by.text for finding in call(shop, "check", 8)] == [True]


def test_a_plan_that_modifies_a_troubled_file_is_told_the_fix(shop):
    shop.plan("06-mail", "Mail receipts.", files=["src/mail.py", "src/tax.py"])
    [finding] = call(shop, "check", 6)
    assert finding.kind == "problem"
    assert "src/tax.py" in finding.message and "Round once" in finding.message


@pytest.mark.parametrize(
    ("objective", "deferred", "kinds"),
    [
        ("Build the checkout.", [], ["deferred"]),
        ("Offer to wrap gifts at the checkout.", [], []),
        ("Build the checkout.", ["Gift wrapping — Phase 9"], []),
    ],
)
def test_an_idea_deferred_to_this_phase_must_be_planned_or_put_off_again(shop, objective, deferred, kinds):
    shop.phase("07-checkout", "One page", deferred=deferred)
    shop.plan("07-checkout", objective)
    assert [finding.kind for finding in call(shop, "check", 7)] == kinds


@pytest.mark.parametrize(
    ("folder", "objective", "files"),
    [
        ("06-mail", "Mail receipts, per D-01.", ["src/mail.py"]),
        ("06-mail", "Show avatars, per phase 2 D-02.", []),
        ("06-mail", "Remove the Redis queue of phase 2 D-01.", []),
        ("06-mail", "Mail was queued per phase 2 D-01. That is superseded.", []),
        ("06-mail", "See phase 2 D-01. Remove its Redis queue.", []),
        ("06-mail", "Use the table: see phase 2 D-01 and phase 5 D-01.", []),
        ("06-mail", "Mail receipts.", ["tests/test_tax.py", "src/syntax.py"]),
        ("03-cart", "Enqueue, per phase 2 D-01.", []),
        ("02-jobs", "Compute tax.", ["src/tax.py"]),
    ],
)
def test_silence(shop, folder, objective, files):
    shop.plan(folder, objective, files=files)
    assert call(shop, "check", folder) == []


def test_a_phase_with_no_plan_has_no_findings(shop):
    shop.phase("07-checkout", "One page")
    assert call(shop, "check", 7) == []


def test_there_are_at_most_ten_findings_and_one_kind_does_not_crowd_out_the_rest(shop):
    shop.phase("03-rules", *(f"Rule number {n} holds" for n in range(14)))
    shop.phase("04-none", "There are no rules. Supersedes phase 3 D-01..D-14.")
    steps = "\n".join(f"- Follow phase 3 D-{n:02}." for n in range(1, 15))
    shop.plan("07-checkout", "Build the checkout.", files=["src/tax.py"], body=steps)
    kinds = [finding.kind for finding in call(shop, "check", 7)]
    assert (len(kinds), set(kinds)) == (10, {"superseded", "problem", "deferred"})


def test_plan_post_prints_the_check_only_when_it_has_findings(shop):
    shop.plan("06-mail", "Mail receipts.")
    assert b"Plan check" not in shop.run("hook", "plan:post", "--phase", 6).stdout
    shop.plan("06-mail", f"Enqueue the mail in {SECRET}, per phase 2 D-01.")
    done = shop.run("hook", "plan:post", "--phase", 6)
    assert done.returncode == 0
    assert b"Plan check: 1 to consider" in done.stdout and b"Postgres table" in done.stdout
    assert PASSWORD.encode() not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("idea", "objective"),
    [
        ("Delivery retries", "Retry failed deliveries."),
        ("Library dependencies", "List each dependency of the libraries."),
        ("Stopped shipping", "Stop what ships."),
    ],
)
def test_an_idea_is_found_in_a_plan_whatever_the_endings_of_its_words(project, idea, objective):
    project.phase("01-jobs", "Jobs run nightly", deferred=[f"{idea} — Phase 2"])
    project.phase("02-next", "One page")
    project.plan("02-next", "Build the page.")
    assert [finding.kind for finding in call(project, "check", 2)] == ["deferred"]
    project.plan("02-next", objective)
    assert call(project, "check", 2) == []


def test_an_amended_rule_is_found_though_its_decision_names_a_file(project):
    project.phase("01-keep", "`src/billing/purge.py` keeps invoices for only 30 days, because storage is dear")
    project.phase("02-law", "Invoices are kept for 90 days. Amends phase 1 D-01.")
    project.plan("03-purge", "Per phase 1 D-01, keep invoices for only 30 days.")
    assert [finding.kind for finding in call(project, "check", 3)] == ["amended"]
