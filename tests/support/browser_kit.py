"""Finding one's way around the page in a browser."""

from playwright.sync_api import expect

PHONE = {"width": 400, "height": 800}


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(name)


def visit(page, route):
    """Draw a view anew, even the one that is shown."""
    shown = page.locator("main > :last-child").element_handle()
    if page.url.endswith(f"#/{route}"):
        page.reload()
    else:
        page.evaluate("route => location.hash = `#/${route}`", route)
        shown.wait_for_element_state("hidden")
    expect(page.locator("main:not([aria-busy])")).to_be_visible()


def card(page, text):
    return page.locator(".card", has=page.locator("> .text", has_text=text))


def overflowing(page):
    """What is wider than the screen, or has to be scrolled sideways. A title that ends in … does not count."""
    return page.evaluate("""() => [...document.querySelectorAll("html, main :not(.unseen, select, input, svg *)")]
        .filter((each) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth > 0)
        .filter((each) => each.matches("html") || ["auto", "scroll"].includes(getComputedStyle(each).overflowX))
        .map((each) => each.className || each.tagName)""")
