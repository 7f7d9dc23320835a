"""A file's story, code marks, promises and recurring trouble."""

import code_kit
import pytest
from browser_kit import card, go, visit
from code_kit import commit, move
from palace_kit import call
from playwright.sync_api import expect

pytestmark = pytest.mark.real
globals().update(code_kit.FIXTURES)


def test_marks_on_items_lead_to_the_story_of_a_file(taxed, opened):
    moved = move(taxed, "src/tax.py", "src/billing/tax.py")[:7]
    gone = commit(taxed, "Drop the old rate", old=None)[:7]
    marks = [f"moved src/tax.py to src/billing/tax.py in {moved}", f"gone src/old.py in {gone}"]
    page = opened(taxed.root, may_be_refused=True)
    for route in ("timeline", "item?id=1+D-01", "search?q=rounded&kind=decision"):
        visit(page, route)
        for mark in marks:
            expect(page.locator(".marks")).to_contain_text(mark)

    page.get_by_role("link", name="src/billing/tax.py").click()
    expect(page.locator("h1")).to_have_text("src/billing/tax.py")
    expect(page.locator(".heading")).to_contain_text("formerly src/tax.py")
    expect(page.locator(".chapter h2")).to_contain_text(["phase 01", "Outside any phase"])
    expect(page.locator(".chapter").first.locator(".card")).to_contain_text(["Tax is rounded", "Off by a cent"])
    expect(page.locator(".commits li")).to_contain_text(["feat(01-01): add tax", "moved from src/tax.py"])

    go(page, "Files")
    expect(page.locator(".row")).to_contain_text(["src/tax.py"])
    page.keyboard.type("src/nowhere.py\n")
    expect(page.locator(".notice")).to_contain_text("check the path")
    page.get_by_role("searchbox").fill("old.py")
    page.keyboard.press("Enter")
    expect(page.locator(".commits li").last).to_contain_text("Drop the old rate deleted")


def test_promises_are_those_that_are_still_open(project, opened):
    ideas = ["Gift cards for regulars, in Phase 7", "Export orders as a spreadsheet", "A dark theme for receipts"]
    project.phase("01-shop", "Prices include tax", deferred=ideas)
    exported = next(idea for idea in call(project, "promises").items if "Export" in idea.text)
    call(project, "supersede", exported.id, withdraw=True)
    page = opened(project.root, "promises")
    expect(page.get_by_role("status")).to_have_text("2 open promises")
    expect(page.locator(".card .text")).to_have_text([ideas[2], ideas[0]])
    page.keyboard.type("gift")
    expect(page.get_by_role("status")).to_have_text("1 of 2 open promises")
    expect(card(page, "Gift cards")).to_contain_text("Put off to phase 7")


def test_trouble_that_came_back_is_counted_once_for_each_phase(project, opened):
    lock = ("Stale lock", "The migration runner hung on a stale advisory lock in Postgres.")
    fonts = ("No fonts", "Receipts printed boxes, since the container image lacked fonts.", "Install them.")
    once = ("Typo", "A greeting was misspelt on the landing page.", "Spell it.")
    for number, others in enumerate(([fonts], [fonts, once], []), 1):
        project.finish(f"0{number}-part", "A part", problems=[(*lock, f"Remedy {number}."), *others])
    page = opened(project.root, "trouble")
    expect(page.locator(".kicker")).to_have_text(["Met 3 times in 01, 02, 03", "Met 2 times in 01, 02"])
    page.get_by_text("Each time").first.click()
    expect(page.locator("details[open] .card")).to_contain_text(["Remedy 1", "Remedy 2", "Remedy 3"])
