"""The timeline, and the other views of the past."""

import pytest
from browser_kit import card, visit
from kit import summary
from palace_kit import call
from playwright.sync_api import expect

pytestmark = pytest.mark.real


def test_every_decision_is_counted_and_is_filtered_by_all_its_words(project, opened):
    long = (
        "Carts are kept. " + "They hold what a visitor has picked out, for as long as they like. " * 8 + "No zeppelins."
    )
    project.phase("01-carts", long, "Prices include tax")
    project.finish("01-carts", "Carts", decisions=["Chose a zeppelin for the icon"])
    page = opened(project.root)
    expect(page.locator("output")).to_contain_text("3 decisions standing")
    page.get_by_label("Filter decisions").fill("zeppelin")
    expect(page.locator(".status")).to_have_text("2 of 3 decisions")
    page.get_by_label("Source").select_option("summary")
    expect(page.locator(".rows .text")).to_have_text(["Chose a zeppelin for the icon"])


def test_a_view_of_the_past_has_nothing_that_came_later(project, opened):
    project.phase("01-jobs", "Jobs run on Redis", "Jobs are retried three times, and logged", date="2026-02-01")
    project.phase("02-mail", "Mail jobs follow phase 1 D-01 and phase 1 D-02", date="2026-03-01")
    project.phase(
        "03-move", "Move to Postgres; supersedes phase 1 D-01", "Five tries; amends phase 1 D-02", date="2026-04-01"
    )
    project.write(
        "quick/260501-abc-footer/260501-abc-SUMMARY.md", summary(decisions=["A blue footer"], date="2026-05-01")
    )
    call(project, "save", "Deploys freeze on Fridays", room="decisions")
    page = opened(project.root)
    fates = page.locator(".rows .tag")
    expect(page.locator(".panel:has(.rows) h2")).to_contain_text(["Notes", "quick", "03", "02", "01"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator("output")).to_contain_text("Phase 03")
    expect(page.locator(".panel:has(.rows) h2 .tag")).to_have_text(["03", "02", "01"])
    expect(page.locator(".rows")).to_have_count(3)
    expect(fates).to_have_text(["superseded", "amended"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".rows")).to_have_count(2)
    expect(fates).to_have_count(0)
    expect(page.locator(".chain .tag")).to_have_text(["stands", "not yet"] * 2)

    for route in ("search?q=jobs&as_of=.planning/phases/02-mail", "brief?phase=2"):
        visit(page, route)
        for text in ("Jobs run on Redis", "Jobs are retried"):
            expect(card(page, text).locator(".tag")).to_have_text(["decision"])
        expect(page.locator("main .list")).not_to_contain_text("Five tries")
    visit(page, "search?q=jobs+retried&as_of=.planning/phases/03-move")
    expect(card(page, "Jobs are retried").locator(".tag")).to_have_text(["decision", "amended"])
