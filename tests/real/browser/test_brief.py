import pytest
import review_kit
from browser_kit import card
from playwright.sync_api import expect
from review_kit import CARTS, LONGER, REDIS, TABLE, WHY_LONGER

pytestmark = pytest.mark.real
globals().update(review_kit.FIXTURES)


def test_old_and_new_are_apart_and_each_opens_itself(ruled, opened):
    page = opened(ruled.root, "brief")
    amended = page.locator(".change", has_text=CARTS)
    expect(amended.locator(".text")).to_contain_text([CARTS, LONGER])
    expect(amended).to_contain_text(WHY_LONGER)
    replaced = page.locator(".change", has_text=REDIS)
    expect(replaced.locator(".kicker")).to_have_text(["Was", "Now"])
    expect(replaced.locator(".tag")).to_have_text(["decision", "superseded", "decision"])
    expect(replaced.locator(".reason")).to_contain_text("Why: ")
    for text in (REDIS, TABLE):
        replaced.get_by_role("link", name=text).click()
        expect(page.locator(".lead")).to_contain_text(text)
        page.go_back()
    replaced.get_by_role("link", name="Check it").click()
    expect(page.locator(".old")).to_contain_text(REDIS)


def test_an_entry_reads_as_it_was_written(project, opened):
    written = "Cost is rate*2 for ~5 [items](below) in <b>, with `</div>` and a \\` kept"
    project.phase("01-cost", written)
    project.phase("02-more", "The cost of items follows phase 1 D-01", date="2026-04-01")
    page = opened(project.root, "brief")
    shown = "D-01: Cost is rate*2 for ~5 [items](below) in <b>, with </div> and a ` kept"
    expect(card(page, "Cost is rate").locator(".text")).to_have_text(shown)
