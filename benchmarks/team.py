"""Time recall on PostgreSQL for one wing alone, beside the same wing among many, whole process, in one run.

    python benchmarks/team.py [--wings 100] [--phases 90] [--rounds 7]

One wing is filed from an invented history, with random vectors. The others are copies of its rows, made in SQL:
drawers, versions, readings, items, passages, facts, vectors and keyword tables. So each wing's rows lie together on
disk, as they would not after years of shared use. The last copy is the one timed. The server is a scratch one on
loopback, with PostgreSQL's default settings but for fsync, which is off,
so no network or disk flush is in the figures.
"""

import argparse
import compileall
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import invented
from timing import HEAD, Side, race, row

import phasemem
from phasemem.ledger.postgres import Postgres
from phasemem.ledger.tables.keywords import CORPORA
from phasemem.ledger.tables.wings import Wings

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
import local_postgres

#: Each table in the order of its references, with the columns that hold numbers which a copy must shift.
_TABLES = {
    "phases": (),
    "drawers": (),
    "sightings": (),
    "readings": ("id",),
    "versions": ("id", "reading"),
    "contents": ("version",),
    "items": ("serial", "reading"),
    "passages": ("serial", "reading"),
    "facts": ("reading",),
    "vectors": ("serial",),
}


def crowd(store: Postgres, wings: int) -> None:
    """Copy the only wing until there are `wings`, and give its project the last one."""
    [first] = Wings(store).all()
    last = first
    step = max(store.value(f"SELECT max({keys[0]}) FROM {table}") for table, keys in _TABLES.items() if keys)
    for copy in range(1, wings):
        with store.transaction():
            last = Wings(store).create(f"copy{copy}")
            for table, keys in _TABLES.items():
                sql = "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 ORDER BY attnum"
                columns = [name for (name,) in store.rows(sql, table)]
                changed = {"wing": str(last.id)} | {key: f"{key} + {copy * step}" for key in keys}
                source = f"{keys[0]} <= {step}" if keys else f"wing = {first.id}"
                values = ", ".join(changed.get(name, name) for name in columns)
                store.run(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {source}")
            for corpus in CORPORA:
                rows = f"SELECT serial + {copy * step}, terms FROM words_{first.id}_{corpus}"
                store.run(f"INSERT INTO words_{last.id}_{corpus} {rows}")
    with store.transaction():
        store.run("UPDATE marks SET wing = ?", last.id)
        for table, keys in _TABLES.items():
            if keys and keys[0] in ("id", "serial"):
                store.rows("SELECT setval(pg_get_serial_sequence(?, ?), ?)", table, keys[0], wings * step)
    # As autovacuum would in time; else it would start in the middle of the race.
    store.run("VACUUM ANALYZE")
    store.run("CHECKPOINT")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--wings", type=int, default=100)
    parser.add_argument("--phases", type=int, default=90, help="of each wing; 90 make about 5,000 items")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    compileall.compile_dir(Path(phasemem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch, local_postgres.running() as server:
        project = invented.write_history(Path(scratch, "project"), options.phases)
        sides, items = {}, {}
        for name, wings in (("alone", 1), ("crowded", options.wings)):
            url = server.new_database()
            invented.file_with_random_vectors(project, palace=url)
            store = Postgres(url, False, lambda: 60)
            crowd(store, wings)
            items[name] = store.value("SELECT count(*) FROM items")
            store.close()
            sides[name] = Side(project, Path(scratch, name), PHASEMEM_PALACE=url)
        cold = race(options.rounds, {name: partial(side.brief, PHASEMEM_HUB="false") for name, side in sides.items()})
        try:
            for side in sides.values():
                side.settle()
            warm = race(options.rounds * 3, {name: side.brief for name, side in sides.items()}, lambda: time.sleep(0.4))
        finally:
            for side in sides.values():
                side.phasemem("hub", "stop")
    print(HEAD)
    for label, times in (("hub warm", warm), ("no hub", cold)):
        work = f"`hook plan:pre` among {options.wings} wings ({items['crowded']:,} items), {label}"
        row(work, times["crowded"], f"the wing alone ({items['alone']:,} items)", times["alone"])


if __name__ == "__main__":
    main()
