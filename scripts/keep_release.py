"""Keep a small palace and its export, as this version writes them, for every later version's tests to open.

python scripts/keep_release.py
"""

import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from phasemem import Palace, __version__
from phasemem.ledger.database import FILE_NAME

REPOSITORY = Path(__file__).resolve().parents[1]
BILLING = ".planning/phases/03-ride-billing/03-CONTEXT.md"


def fill(root: Path, palace: Palace) -> None:
    """One of everything that a user can have stored."""
    (root / ".planning/phases/04-monthly-invoices/04-01-PLAN.md").write_text("Total the café's rides.\r\n", "utf-16")
    dropped = root / ".planning/phases/04-monthly-invoices/04-02-PLAN.md"
    dropped.write_text("Print the invoices on paper.\n")
    secret = root / ".planning/phases/04-monthly-invoices/04-03-PLAN.md"
    secret.write_text("An idea to be forgotten.\n")
    (root / ".planning/PROJECT.md").write_text("## Out of Scope\n\n- Scooters — the docks cannot hold them\n")
    palace.sync()
    palace.apply_review([{"old": "2 D-01", "new": "4 D-01", "verdict": "amended", "reason": "By month."}], phase=4)
    (root / BILLING).write_text((root / BILLING).read_text(encoding="utf-8") + "\nEdited later.\n", encoding="utf-8")
    dropped.unlink()
    palace.forget(secret)
    palace.forget("4 D-02")
    palace.save("押金按月退还", room="patterns")
    note = palace.save("Money is stored in tenths of a cent.", rationale="Tax needs them.", alternatives=["Floats"])
    palace.supersede("3 D-01", note.id or "")
    palace.write_diary("Round once, on the total.", agent="reflection", phase=3)
    palace.push_handoff("Finish the credit notes.", agent="one", to="two", ttl_s=30 * 86400)
    palace.curate(3)
    palace.sync()


def main() -> None:
    target = REPOSITORY / "tests" / "compat" / "releases" / __version__
    if target.exists():
        sys.exit(f"{target} is a promise, and is never written again; raise the version first")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PHASEMEM_HOME"] = scratch
        root = shutil.copytree(REPOSITORY / "examples" / "bike-share", Path(scratch, "bike-share")).resolve()
        with Palace(root, wing="bikes") as palace:
            fill(root, palace)
            export = "".join(palace.export())
        target.mkdir(parents=True)
        (target / "export.jsonl").write_bytes(export.encode())
        with closing(sqlite3.connect(Path(scratch, "palace", FILE_NAME), isolation_level=None)) as ledger:
            for table, column in (("marks", "mark"), ("sightings", "checkout")):
                ledger.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '/bike-share')", (str(root),))
            ledger.execute("VACUUM")
        shutil.copy(Path(scratch, "palace", FILE_NAME), target)


if __name__ == "__main__":
    main()
