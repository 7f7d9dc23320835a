"""An invented shop's planning history: 36 phases on 12 subjects, so that a brief must leave most of it out."""

import zlib

from kit import context, plan, summary

#: Each subject's folder, its things and its tools.
SUBJECTS = [
    ("invoices", ["invoice numbers", "credit notes", "tax totals", "payment terms"], ["a ledger table", "PDF export"]),
    ("accounts", ["password resets", "login sessions", "account deletion", "staff roles"], ["signed cookies", "OAuth"]),
    ("jobs", ["failed deliveries", "nightly reports", "job priorities", "dead letters"], ["a Redis queue", "cron"]),
    ("catalog", ["product photos", "price changes", "category trees", "size variants"], ["object storage", "a CDN"]),
    ("search", ["typo tolerance", "search facets", "result ranking", "synonym lists"], ["trigram indexes", "a cache"]),
    ("checkout", ["shopping carts", "discount codes", "guest orders", "gift cards"], ["row locks", "one transaction"]),
    ("webhooks", ["webhook signatures", "event payloads", "replayed events", "endpoint health"], ["HMAC", "an outbox"]),
    ("stock", ["stock counts", "warehouse transfers", "back orders", "supplier feeds"], ["CSV imports", "a journal"]),
    ("shipping", ["parcel labels", "carrier rates", "tracking links", "customs forms"], ["an adapter", "rate tables"]),
    ("mail", ["order receipts", "bounce handling", "newsletter consent", "mail templates"], ["SMTP", "Jinja"]),
    ("refunds", ["partial refunds", "return windows", "chargebacks", "restocking fees"], ["a state machine", "Stripe"]),
    ("audit", ["audit trails", "retention periods", "privacy exports", "admin alerts"], ["append-only logs", "S3"]),
]
RULES = [
    "are validated at the edge and stored through {tool}",
    "are kept for {count} days and then archived with {tool}",
    "never block a request, so they go through {tool}",
    "are retried {count} times with backoff before {tool} takes over",
    "belong to one tenant, and {tool} enforces that",
    "are written once and corrected by a new record in {tool}",
    "are shown in the admin with a history from {tool}",
    "are limited to {count} a minute for each customer, counted with {tool}",
]
REASONS = [
    "Support needs to explain each case to a customer.",
    "The accountants asked for it, and it keeps the month's closing simple.",
    "A second system would double what we have to operate.",
    "It must keep working while the provider is down, which happened twice last winter, for hours each time.",
    "Load tests showed that the simpler design stalls at the weekend peak.",
]
TROUBLES = [
    ("lost a cent", "were rounded for each line", "Round once, on the total"),
    ("ran twice", "were picked up by two workers at once", "Take a lock before the work starts"),
    ("timed out", "were loaded with one query for each row", "Load them in one batch"),
    ("showed the wrong day", "were stored in local time", "Store UTC and convert on display"),
    ("failed the linter", "had an unused import", "Remove the import"),
]
PHASES = 36
ARCHIVED = 12
#: What some phases say of earlier decisions, in the ways that people word it.
CHANGES = {
    15: "Failed deliveries move to a Postgres table. Supersedes Phase 3 D-01.",
    19: "Webhook signatures also cover a timestamp. Amends Phase 7 D-01.",
    27: "Failed deliveries are handed to a managed queue. Supersedes Phase 15 D-09.",
    30: "Shopping carts no longer go through row locks; they are merged at payment.",
}


def pick(choices, *key):
    """The same choice on every Python."""
    return choices[zlib.crc32(repr(key).encode()) % len(choices)]


def statement(number, nth):
    _, things, tools = SUBJECTS[(number - 1) % len(SUBJECTS)]
    rule = pick(RULES, number, nth).format(tool=pick(tools, nth, number), count=pick([3, 7, 30, 90], number, nth, 0))
    return f"{things[nth % len(things)].capitalize()} {rule}."


def write_phase(checkout, number):
    name, things, _ = SUBJECTS[(number - 1) % len(SUBJECTS)]
    folder = f"phases/{number:02}-{name}"
    day = f"2026-{1 + number // 4:02}-{1 + number % 4 * 7:02}"
    neighbour = max(1, number - pick([1, 2, 5, 12], number))
    borrowed = SUBJECTS[(neighbour - 1) % len(SUBJECTS)][1][0]
    files = [f"src/{name}/{thing.replace(' ', '_')}.py" for thing in things[: 2 + number % 3]]
    decisions = [f"{statement(number, nth)} {pick(REASONS, nth, number)}" for nth in range(8)]
    decisions += [CHANGES[number]] if number in CHANGES else []
    goal = f"Improve {things[0]} and {things[number % 3 + 1]} in {files[0]}, building on {borrowed}."
    if number > 1 and number % 2:
        goal += f" Keep to Phase {neighbour} D-02."
    ideas = [f"Bulk editing of {things[2]} — Phase {number + 12}", f"A mobile view of {things[3]}"]
    ideas += [f"Barcode scanning on handhelds — Phase {number + 9}"] if number % 5 == 0 else []
    text = context(*decisions, goal=goal, date=day, deferred=ideas, title=f"{name.title()} {1 + number // 13}")
    checkout.write(f"{folder}/{number:02}-CONTEXT.md", text)
    steps = f"Follow D-01 and Phase {neighbour} D-0{pick([1, 3, 4], number)}.\n\n{statement(number, 9)}"
    steps += "\n\nEnqueue the work as in Phase 3 D-01." if number == 28 else ""
    checkout.write(f"{folder}/{number:02}-01-PLAN.md", plan(f"Build {things[0]}.", files, steps))
    if number == PHASES:
        return
    problems = []
    for nth in range(2):
        effect, cause, fix = pick(TROUBLES, number, nth)
        problems.append((f"{things[nth].capitalize()} {effect}", f"The {things[nth]} {cause}", fix, files[nth]))
    finished = summary(
        f"{things[0].capitalize()} for the {name} area",
        f"An admin page for {things[1]}",
        decisions=[statement(number, 0), statement(number, 10)],
        patterns=[f"{things[2].capitalize()} are read through one repository class, with tests on real rows"],
        problems=problems,
        files=files,
        requires=[f"{neighbour:02}-01"],
        date=day,
    )
    checkout.write(f"{folder}/{number:02}-01-SUMMARY.md", finished)


def write(checkout):
    for number in range(1, PHASES + 1):
        write_phase(checkout, number)
    checkout.archive("v1.0", *sorted(each.name for each in (checkout.planning / "phases").iterdir())[:ARCHIVED])
    fixed = ("Audit trails skipped deletions", "The trigger fired on updates alone", "Fire on deletes too")
    checkout.write("quick/260820-abc-fix-audit/260820-abc-SUMMARY.md", summary(problems=[fixed], date="2026-08-20"))
    checkout.write(
        "STATE.md",
        f"# State\n\n## Current Position\n\nPhase: {PHASES}\n\n### Decisions\n\n- [Phase 24]: {statement(24, 1)}\n"
        "- [Phase 35]: Privacy exports are encrypted\n\n### Blockers/Concerns\n\n- Admin alerts are noisy at night\n",
    )
    return checkout
