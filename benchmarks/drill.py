"""The fault drill: abuse phasemem in scratch folders, print a table of figures, and exit 1 if a check fails.

Each file in drills/ has `run(scratch, quick, seed)`, which returns rows of what, figure and passed. It needs Linux.
"""

import argparse
import importlib
import sys
import tempfile
import time
import traceback
from pathlib import Path

DRILLS = sorted(path.stem for path in Path(__file__).with_name("drills").glob("[a-z]*.py"))


def rows_of(name: str, quick: bool, seed: int) -> list[tuple[str, str, bool]]:
    with tempfile.TemporaryDirectory(prefix="phasemem-drill-") as scratch:
        try:
            return importlib.import_module(f"drills.{name}").run(Path(scratch).resolve(), quick, seed)
        except Exception as error:  # noqa: BLE001 - the other drills still have something to say
            traceback.print_exc()
            return [("The drill ran to its end", f"{type(error).__name__}: {error}"[:200], False)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the short form that CI runs")
    parser.add_argument("--seed", type=int, default=0, help="for the texts, the victims and the damage")
    parser.add_argument("--only", choices=DRILLS, action="append", help="run this drill alone")
    options = parser.parse_args()
    print("| Drill | What | Figure | Result |\n|---|---|---|---|", flush=True)
    has_failed = False
    for name in options.only or DRILLS:
        started = time.monotonic()
        for what, figure, passed in rows_of(name, options.quick, options.seed):
            cells = (" ".join(cell.split()).replace("|", "\\|") for cell in (name, what, figure))
            print(f"| {' | '.join(cells)} | {'pass' if passed else '**FAIL**'} |", flush=True)
            has_failed |= not passed
        print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
