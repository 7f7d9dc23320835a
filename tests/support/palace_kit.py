"""Looking inside a palace, and breaking one."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from phasemem import home

PASSWORD = "zq8Rk" + "v27Lm" + "Xw94t"
SECRET = "postgres://billing:" + PASSWORD + "@db.shop.invalid/orders"


def ledger_file():
    return Path(home.data_folder(), "palace", "ledger.sqlite3")


def sql(statement):
    with closing(sqlite3.connect(ledger_file(), isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def rows():
    """Every row of every table."""
    tables = sql("SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE '%VIRTUAL%'")
    return {name: sql(f"SELECT * FROM {name}") for (name,) in tables}


def sizes():
    """How much is remembered, whichever checkout looks."""
    tables = ("wings", "phases", "drawers", "versions", "items", "facts")
    return {name: sql(f"SELECT count(*) FROM {name}")[0][0] for name in tables}


def files_holding(word, *places):
    """The files among or below `places` that hold `word`, in any letter case."""
    files = [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]
    return [path.name for path in files if word.lower().encode() in path.read_bytes().lower()]


def call(checkout, operation, *arguments, settings=None, **options):
    """One operation on a freshly opened palace, as one command would do it."""
    with checkout.palace(**(settings or {})) as palace:
        return getattr(palace, operation)(*arguments, **options)


def sync(checkout, **settings):
    """Sync, and return the outcomes that occurred with their counts."""
    result = call(checkout, "sync", settings=settings)
    return dict(+Counter({n: getattr(result, n) for n in ("filed", "updated", "moved", "unchanged", "refused")}))


def found(checkout, query, **options):
    """The text of all hits."""
    return "\n".join(item.text for item in call(checkout, "search", query, **options).items)


def triples(checkout, *topic, **options):
    return [(fact.subject, fact.predicate, fact.object) for fact in call(checkout, "facts", *topic, **options)]


def section(brief, heading):
    """The entries under one heading of a brief, as one text."""
    return (
        brief.partition(f"## {heading}\n")[2]
        .partition("\n## ")[0]
        .partition("\nLeft out:")[0]
        .partition("\nUnreviewed")[0]
        .strip()
    )


def backdate(time):
    """Make it as if all that the palace holds had been learned at `time`."""
    for table, column in (("readings", "learned_at"), ("versions", "captured_at"), ("verdicts", "at")):
        sql(f"UPDATE {table} SET {column} = '{time}'")
    sql("UPDATE wings SET revision = revision + 1")
