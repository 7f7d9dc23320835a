"""What holds for the page as a whole."""

import re
from urllib.parse import urlsplit

import invented
import pytest
from browser_kit import PHONE, card, go, overflowing, visit
from kit import Checkout
from palace_kit import call
from playwright.sync_api import expect
from viewer_kit import viewer

pytestmark = pytest.mark.real
HOSTILE = '<img src=x onerror="window.hit=1"><script>window.hit=1</script> [a](javascript:window.hit=1) gremlins'
DARK = "rgb(18, 21, 23)"
LIGHT = "rgb(246, 246, 243)"


def test_a_reversal_by_keyboard_from_the_slider_to_its_line(project, opened):
    project.phase("01-jobs", "Jobs run on Redis", "Avatars are cached")
    project.phase("02-mail", "Mail is sent by a job", date="2026-04-01")
    call(project, "sync")
    project.phase("01-jobs", "Jobs run on Redis", "Avatars are cached for a day")
    project.phase("03-move", "Jobs move to Postgres; supersedes phase 1 D-01", date="2026-05-01")
    page = opened(project.root)
    expect(page.locator("output")).to_contain_text("3 decisions standing, 1 ended")
    expect(page.locator(".chain .tag")).to_have_text(["superseded", "stands"])
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("output")).to_contain_text("3 decisions standing, 0 ended")
    expect(page.locator(".chain .tag")).to_have_text(["stands", "not yet"])

    page.keyboard.press("/")
    expect(page.get_by_role("searchbox", name="Search")).to_be_focused()
    page.keyboard.type("Redis")
    expect(card(page, "Jobs move to Postgres")).to_be_visible()
    page.get_by_label("Also what has ended").check()
    expect(card(page, "Jobs run on Redis")).to_contain_text("superseded")
    card(page, "Jobs run on Redis").get_by_role("link").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".source .marked")).to_have_text("- **D-01:** Jobs run on Redis")
    expect(page.locator(".step")).to_contain_text("Jobs move to Postgres")
    expect(page.locator(".graph")).to_contain_text("supersedes")
    page.locator(".versions a").first.click()
    expect(page.locator(".source")).not_to_contain_text("for a day")


def test_stored_text_stays_text(project, opened):
    trouble = [("Gremlins again", HOSTILE, "Feed them", "src/a.py")]
    project.phase("01-a", HOSTILE, title=HOSTILE, deferred=[f"Later, {HOSTILE}"])
    project.finish("01-a", "A", problems=trouble, files=["src/a.py"])
    project.phase("02-b", f"More on {HOSTILE}", title=HOSTILE, date="2026-04-01")
    project.finish("02-b", "B", problems=trouble, date="2026-04-02")
    call(project, "save", HOSTILE)
    call(project, "supersede", "1 D-01", "2 D-01", partial=True, reason=HOSTILE, by="model")
    page = opened(project.root)
    lists = ("timeline", "search?q=gremlins", "brief", "drawers", "hooks", "promises", "trouble", "review")
    for route in (*lists, "item?id=1+D-01", "files?path=src/a.py", "review?of=model"):
        visit(page, route)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main img, main script, a[href^=javascript]").count() == 0
        assert page.evaluate("window.hit") is None


def test_an_empty_project_says_what_to_do_and_a_reload_keeps_the_theme(project, opened):
    page = opened(project.root, color_scheme="dark")
    expect(page.locator("main")).to_contain_text("phasemem sync")
    expect(page.locator("body")).to_have_css("background-color", DARK)
    page.get_by_role("button", name=re.compile("light and dark")).click()
    expect(page.locator("body")).to_have_css("background-color", LIGHT)
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", LIGHT)


def test_back_and_a_reload_return_to_the_same_place_with_the_same_filter(project, opened):
    for number in range(1, 10):
        rules = [f"Parcel rule {number}.{each}" for each in range(6)]
        project.phase(f"{number:02}-part", *rules, "Mail is plain", date=f"2026-03-{number:02}")
    page = opened(project.root)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    page.get_by_label("Filter decisions").fill("parcel")
    page.get_by_role("button", name="Show earlier phases").click()
    row = page.get_by_role("link", name="Parcel rule 1.3")
    row.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    assert top > 1000
    row.click()
    expect(page.locator(".lead")).to_contain_text("Parcel rule 1.3")
    assert page.evaluate("scrollY") == 0

    for come_back in (page.go_back, page.reload):
        come_back()
        expect(row).to_be_focused()
        expect(page.get_by_label("Filter decisions")).to_have_value("parcel")
        expect(page.locator("output")).to_contain_text("Phase 08")
        assert page.evaluate("scrollY") == top


def test_the_port_is_free_at_once_after_ctrl_c_and_the_old_tab_says_what_to_do(project, browser):
    project.phase("01-jobs", "Jobs run on Redis")
    with browser.new_context() as context:
        page = context.new_page()
        tab = page.get_by_role("navigation").get_by_role("link")
        with viewer(project.root) as url:
            page.goto(url)
            expect(page.locator("h1")).to_have_text("Timeline")
        tab.get_by_text("Drawers").click()
        expect(page.locator("main")).to_contain_text("no longer running. Start it again")
        with viewer(project.root, "--port", str(urlsplit(url).port)) as new_url:
            tab.get_by_text("Hooks").click()
            expect(page.locator("main")).to_contain_text("started again, at a new address")
            page.reload()
            expect(page.locator("body")).to_contain_text("Open the one that it printed last")
            page.goto(new_url)
            expect(page.locator("h1")).to_have_text("Timeline")


def test_a_file_that_changed_since_the_start_is_told_of_and_read_only_is_not_blamed(project, opened):
    project.phase("01-jobs", "Jobs run on Redis")
    page = opened(project.root)
    project.phase("02-mail", "Mail is sent by a job")
    visit(page, "search?q=jobs")
    expect(page.locator(".notice")).to_have_text(
        ["1 file changed and is not filed yet. Run phasemem sync, and reload."]
    )


def test_a_hundred_phases_on_a_narrow_screen(tmp_path, opened):
    root = invented.write_history(tmp_path / "long", 100)
    page = opened(root, viewport=PHONE)
    expect(page.locator(".bars rect")).to_have_count(101)
    page.keyboard.press("Home")
    expect(page.locator("output")).to_contain_text("Phase 01")
    for name, part, count in (("Hooks", "tbody tr", 100), ("Drawers", ".shelf", 100), ("Timeline", ".rows", 6)):
        go(page, name)
        expect(page.locator(part)).to_have_count(count)
        assert overflowing(page) == []
    for name in ("Search", "Review", "Promises", "Trouble", "Files", "Briefs"):
        go(page, name)
        assert overflowing(page) == []
    quoted = call(Checkout(root), "recall", 100, write=False).items
    assert page.locator(".reason").count() == len(quoted) > 5
