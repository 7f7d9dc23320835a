import pytest
import review_kit
from browser_kit import PHONE, go, overflowing, visit
from palace_kit import call
from playwright.sync_api import expect
from review_kit import CARTS, LONGER, REDIS, RULINGS, TABLE, WHY_LONGER, pending, statuses

from phasemem.planning.rulings import outline_of

pytestmark = pytest.mark.real
globals().update(review_kit.FIXTURES)
SHEET = "review?phase=.planning/phases/05-store"


def in_file(checkout):
    """Each line's verdict, judge and reason, by the old decision's label."""
    lines = outline_of((checkout.root / RULINGS).read_text()).rulings
    return {line.old.words[:4]: (line.verdict, line.by, line.reason) for line in lines}


def turn_to(page, text):
    for dot in page.locator(".dots button").all():
        dot.click()
        if text in page.locator(".old").inner_text():
            return
    pytest.fail(f"no pair has {text}")


def press(page, *keys):
    """And wait for the file to have it."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".saved")).to_contain_text("Saved in 05-store/MEMORY-RULINGS.md")


def test_a_sheet_is_answered_by_key_left_half_done_and_finished(shop, opened):
    page = opened(shop.root, "review")
    page.get_by_role("link", name="store").click()
    expect(page.locator(".desk")).to_be_focused()
    turn_to(page, REDIS)
    expect(page.locator(".new")).to_contain_text(TABLE)
    old, new = (page.locator(side).bounding_box() for side in (".old", ".new"))
    assert old["y"] == new["y"] and old["x"] + old["width"] < new["x"]
    press(page, "s", "u", "r")
    assert in_file(shop) == {"D-01": ("replaced", "person", "")}
    assert pending(shop) == ["05-store"]

    visit(page, "review")
    expect(page.locator(".row")).to_contain_text("1 verdict")
    visit(page, SHEET)
    expect(page.locator(".position")).to_contain_text("1 answered")
    expect(page.locator(".old")).to_contain_text(CARTS)
    page.keyboard.press("e")
    page.keyboard.type(f"{WHY_LONGER}\n")
    press(page, "a")
    assert in_file(shop)["D-02"] == ("amended", "person", WHY_LONGER)
    press(page, "x")
    assert list(in_file(shop)) == ["D-01"]
    press(page, "u")
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []

    page.get_by_role("button", name="Finish").click()
    expect(page.locator(".finish")).to_contain_text(f"Commit {RULINGS}")
    assert (statuses(shop), pending(shop)) == (["superseded", "amended"], [])
    go(page, "Review")
    expect(page.locator("main")).to_contain_text("Nothing waits")


def test_a_models_verdicts_are_confirmed_or_overruled_and_undo_gives_them_back(ruled, opened):
    before = in_file(ruled)
    page = opened(ruled.root, "review")
    page.get_by_role("link", name="Check 2 verdicts").click()
    expect(page.locator(".position")).to_contain_text("A model says")
    turn_to(page, REDIS)
    press(page, "c", "s")
    assert in_file(ruled) == {"D-01": ("replaced", "person", before["D-01"][2]), "D-02": ("stands", "person", "")}
    assert statuses(ruled) == ["superseded", "standing"]
    press(page, "u", "u")
    assert in_file(ruled) == before
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_number_chooses_among_the_new_and_a_promise_is_done(project, opened):
    project.phase("02-jobs", "Prices include tax", deferred=["Gift cards for regular customers"], date="2026-02-01")
    sold = [f"Gift cards for regular customers are sold {where}" for where in ("online", "at the till")]
    project.phase("05-store", *sold, date="2026-05-01")
    page = opened(project.root, SHEET)
    turn_to(page, "Gift cards")
    page.keyboard.press("2")
    second = page.locator(".choice .text").nth(1).inner_text()
    press(page, "r")
    [line] = outline_of((project.root / RULINGS).read_text()).rulings
    assert (line.verdict, line.new.words) == ("done", second)
    assert call(project, "promises").items == ()


def test_what_changed_meanwhile_is_never_written_over_or_marked_unseen(shop, opened):
    page = opened(shop.root, SHEET, may_be_refused=True)
    call(shop, "supersede", "2 D-01", "5 D-01", partial=True, reason="Only for mail.")
    turn_to(page, REDIS)
    page.keyboard.press("r")
    expect(page.locator(".controls [role=alert]")).to_contain_text("was not saved: a person has ruled “amended”")
    expect(page.locator(".position")).to_contain_text("0 answered")
    turn_to(page, CARTS)
    press(page, "a")
    assert in_file(shop) == {"D-01": ("amended", "person", "Only for mail."), "D-02": ("amended", "person", "")}

    shop.phase("05-store", TABLE, LONGER, "Invoices are numbered by year", date="2026-05-01")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.get_by_role("button", name="Finish").click()
    expect(page.locator(".finish")).to_contain_text("this phase has changed")
    assert questions == ["2 pairs will stay without a verdict, and will not be asked again. Finish?"]
    assert pending(shop) == ["05-store"]


def test_with_read_only_a_sheet_can_be_read_and_says_why_it_takes_no_verdict(shop, opened):
    call(shop, "sync")
    shop.configure(read_only=True)
    page = opened(shop.root, SHEET)
    expect(page.locator(".notice")).to_contain_text("read_only is on")
    for name in ("Replaced", "Amended", "Stands", "Finish"):
        expect(page.get_by_role("button", name=name)).to_be_disabled()
    page.keyboard.press("r")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".position")).to_have_text("Pair 2 of 3 · No verdict yet · 0 answered")
    assert not (shop.root / RULINGS).exists()
