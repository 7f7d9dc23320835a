import shutil

import pytest
from browser_kit import card
from kit import REPOSITORY
from playwright.sync_api import expect

pytestmark = pytest.mark.real


def test_an_ended_decision_gives_its_successor_and_is_counted(tmp_path, opened):
    example = shutil.copytree(REPOSITORY / "examples/bike-share", tmp_path / "bike-share")
    page = opened(example, "search?q=Redis+queue")
    successor = card(page, "Jobs move to a Postgres table")
    expect(successor.locator(".aside")).to_contain_text("Background jobs run on a Redis queue")
    expect(page.get_by_role("status")).to_contain_text("1 ended hit is hidden")
    page.get_by_role("button", name="Show it").click()
    expect(card(page, "Background jobs run on a Redis queue").first).to_contain_text("superseded")
    expect(page.get_by_role("status")).not_to_contain_text("hidden")


def test_a_kind_is_sought_among_all_hits_and_a_part_is_not_given_as_the_whole(project, opened):
    for number in range(1, 51):
        folder = f"{number:02}-part"
        project.phase(folder, *(f"Parcel parcel parcel {word}{number}" for word in "abcde"))
        issue = f"A label of a parcel came out blank on the printer in depot{number} after the night shift."
        project.finish(folder, "Labels", problems=[(f"Fault{number}", issue, f"Restart spooler{number}.")])
    page = opened(project.root, "search?q=parcel")
    page.get_by_label("Kind").select_option("problem")
    expect(page.locator(".card .tag.problem")).to_have_count(40)
    expect(page.get_by_role("status")).to_have_text("The first 40 hits; there are more.")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("status")).to_have_text("50 hits.")
    expect(page.locator(".card").nth(40).get_by_role("link")).to_be_focused()
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()
    page.reload()
    expect(page.locator(".card .tag.problem")).to_have_count(50)
