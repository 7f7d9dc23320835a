"""The page in real Chromium."""

import contextlib
import re
import sys

import provide
import pytest
from kit import REPOSITORY
from palace_kit import call
from playwright.sync_api import expect, sync_playwright
from viewer_kit import viewer

sys.path.append(str(REPOSITORY / "benchmarks"))
import invented

pytestmark = pytest.mark.real
expect.set_options(timeout=60_000)
HOSTILE = '<img src=x onerror="window.hit=1"><script>window.hit=1</script> [a](javascript:window.hit=1) gremlins'


@contextlib.contextmanager
def opened(root, **options):
    """A page that must raise no error, and ask for nothing from anywhere else."""
    with viewer(root) as url, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=provide.chromium(), args=provide.QUIET_CHROMIUM)
        page, faults = browser.new_page(**options), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url)
        yield page
        browser.close()
    assert faults == []


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(name)


def test_a_reversal_by_keyboard_from_the_slider_to_its_line(project):
    project.phase("01-jobs", "Jobs run on Redis", "Avatars are cached")
    project.phase("02-mail", "Mail is sent by a job", date="2026-04-01")
    call(project, "sync")
    project.phase("01-jobs", "Jobs run on Redis", "Avatars are cached for a day")
    project.phase("03-move", "Jobs move to Postgres; supersedes phase 1 D-01", date="2026-05-01")
    with opened(project.root) as page:
        expect(page.locator("output")).to_contain_text("3 decisions standing, 1 superseded")
        expect(page.locator(".chain .tag")).to_have_text(["superseded", "stands"])
        page.keyboard.press("ArrowLeft")
        expect(page.locator("output")).to_contain_text("3 decisions standing, 0 superseded")
        expect(page.locator(".chain .tag")).to_have_text(["stands", "not yet"])

        page.keyboard.press("/")
        expect(page.get_by_role("searchbox", name="Search")).to_be_focused()
        page.keyboard.type("Redis")
        expect(page.locator(".list")).to_contain_text("no longer stands, so its successor")
        expect(page.locator(".card")).to_contain_text("Jobs move to Postgres")
        page.get_by_label("Also what has ended").check()
        expect(page.locator(".card")).to_contain_text("Jobs run on Redis")
        expect(page.locator(".card")).to_contain_text("superseded")
        page.locator(".card").focus()
        page.keyboard.press("Enter")
        expect(page.locator(".source .marked")).to_have_text("- **D-01:** Jobs run on Redis")
        expect(page.locator(".step")).to_contain_text("Jobs move to Postgres")
        expect(page.locator(".graph")).to_contain_text("supersedes")
        page.locator(".versions a").first.click()
        expect(page.locator(".source")).not_to_contain_text("for a day")

        go(page, "Briefs")
        expect(page.locator(".card", has_text="Mail is sent").locator(".reason")).to_contain_text("Why: ")
        expect(page.locator(".card", has_text="Jobs run on Redis")).to_contain_text("was reversed")
        go(page, "Hooks")
        page.locator("button.cell").first.focus()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".detail")).to_contain_text("Phase 03, discuss:post: caught up")


def test_stored_text_stays_text(project):
    project.phase("01-a", HOSTILE, title=HOSTILE)
    project.phase("02-b", "More on gremlins")
    call(project, "save", HOSTILE)
    with opened(project.root) as page:
        for route in ("timeline", "search?q=gremlins", "item?id=1+D-01", "brief", "drawers", "hooks"):
            page.goto(f"{page.url.partition('#')[0]}#/{route}")
            page.reload()
            expect(page.locator("main")).to_contain_text("<img src=x")
            assert page.locator("main img, main script, a[href^=javascript]").count() == 0
            assert page.evaluate("window.hit") is None


def test_an_empty_project_says_what_to_do_in_either_theme(project):
    with opened(project.root, color_scheme="dark") as page:
        expect(page.locator("main")).to_contain_text("phasemem sync")
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 23)")
        page.get_by_role("button", name=re.compile("light and dark")).click()
        expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")


def test_a_hundred_phases_on_a_narrow_screen(tmp_path):
    with opened(invented.write_history(tmp_path / "long", 100), viewport={"width": 420, "height": 800}) as page:
        expect(page.locator(".bars rect")).to_have_count(100)
        page.keyboard.press("Home")
        expect(page.locator("output")).to_contain_text("12 decisions standing")
        for name, part, count in (("Hooks", "tbody tr", 100), ("Drawers", ".shelf", 100), ("Timeline", ".rows", 6)):
            go(page, name)
            expect(page.locator(part)).to_have_count(count)
            assert page.evaluate("document.documentElement.scrollWidth") <= 420
        go(page, "Briefs")
        assert page.locator(".reason").count() > 15
