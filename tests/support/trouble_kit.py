"""A project that has a fault on record in one file, and the fix for one error."""

FAULT = "Totals were off by a cent"
FIX = "Export LEDGER_DSN in conftest.py"
ERROR = "Exit code 1\nsqlalchemy.exc.OperationalError: could not translate host name, LEDGER_DSN is not set"


def troubled(project):
    problems = [
        (FAULT, "tax.py rounded each line and then the total.", "Round once, on the total.", "src/tax.py"),
        (
            "Migrations would not start",
            "`OperationalError: could not translate host name`, because LEDGER_DSN is not set.",
            f"{FIX}.",
            "tests/conftest.py",
        ),
    ]
    project.phase("01-tax", "Tax jobs run on a Redis queue.")
    project.finish("01-tax", "Tax tables", problems=problems, files=["src/tax.py"])
    (project.root / "src").mkdir()
    for name in ("tax.py", "quiet.py"):
        (project.root / "src" / name).write_text("RATE = 20\n")
    return project
