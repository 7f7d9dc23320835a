import pytest
from browser_kit import PHONE, overflowing
from playwright.sync_api import expect

pytestmark = pytest.mark.real


def test_a_skip_with_no_cell_is_listed_and_the_column_names_stay_in_sight(project, opened):
    for number in range(1, 41):
        project.phase(f"{number:02}-a-part-with-a-long-name", f"Rule {number}")
    project.json("hook", "plan:post", "--phase", "77")
    page = opened(project.root, "hooks")
    expect(page.locator(".strays li")).to_contain_text(["Phase 77, plan:post: there is no live phase 77"])

    page.locator("button.cell").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".detail")).to_contain_text("Phase 40, discuss:post: caught up")
    for screen in ({"width": 1280, "height": 720}, PHONE):
        page.set_viewport_size(screen)
        page.locator("button.cell").last.focus()
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        for name in page.get_by_role("columnheader").all():
            expect(name).to_be_in_viewport(ratio=0.95)
        assert overflowing(page) == []
