"""A small shop in which phase 5 reverses two decisions of phase 2, and names neither."""

import pytest
from palace_kit import call

REDIS = "Background jobs run on a Redis queue"
CARTS = "Abandoned carts are deleted after 30 days, and their owner gets one reminder mail"
INVOICES = "Invoices are numbered without gaps"
TABLE = "Background jobs run from a Postgres table"
LONGER = "Abandoned carts are deleted after 90 days"
WHY_LONGER = "Carts are kept 90 days, up from 30."
RULINGS = ".planning/phases/05-store/MEMORY-RULINGS.md"

REPLACED = {"old": "2 D-01", "new": "5 D-01", "verdict": "replaced", "reason": "Redis gives way to a table."}
AMENDED = {"old": "2 D-02", "new": "5 D-02", "verdict": "amended", "reason": WHY_LONGER}


@pytest.fixture
def shop(project):
    project.phase("02-jobs", REDIS, CARTS, INVOICES, date="2026-02-01")
    project.phase("05-store", TABLE, LONGER, date="2026-05-01")
    return project


@pytest.fixture
def ruled(shop):
    """A model has ruled on both reversals, and phase 6 is in hand."""
    call(shop, "apply_review", [REPLACED, AMENDED], 5)
    goal = "Background jobs mail the owners of abandoned carts."
    shop.phase("06-mail", "Reminder mails are plain text", goal=goal, date="2026-06-01")
    return shop


FIXTURES = {"shop": shop, "ruled": ruled}


def statuses(checkout, *names, **settings):
    """By default, of the two reversed decisions."""
    stories = [call(checkout, "why", name, settings=settings) for name in names or ("2 D-01", "2 D-02")]
    return [story.status for story in stories]


def pending(checkout, **settings):
    return [phase.dir.rpartition("/")[2] for phase in call(checkout, "pending_reviews", settings=settings).phases]


def olds(sheet):
    return [pair.old.text.removeprefix(f"**{pair.old.label}:** ") for pair in sheet.pairs]
