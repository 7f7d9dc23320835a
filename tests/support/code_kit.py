"""Projects that have code, and a git history of it."""

import pytest

TAX = "".join(f"def {name}(cents):\n    return cents\n\n\n" for name in ("round_tax", "split_tax", "legacy_rate"))
DECISION = "Tax is rounded by `round_tax` in `src/tax.py`, and `legacy_rate` stays in `src/old.py`, not `never_was`."


def write_code(checkout, path, text):
    target = checkout.root / path
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text)


def commit(checkout, message, **files):
    """Commit everything, and return the id. A keyword is a module of `src/`, and None deletes it."""
    for name, text in files.items():
        if text is None:
            (checkout.root / f"src/{name}.py").unlink()
        else:
            write_code(checkout, f"src/{name}.py", text)
    checkout.git("add", "-A")
    checkout.git("commit", "--allow-empty", "-m", message)
    return checkout.git("rev-parse", "HEAD").strip()


def move(checkout, old, new):
    (checkout.root / new).parent.mkdir(parents=True, exist_ok=True)
    checkout.git("mv", old, new)
    return commit(checkout, f"Move {old}")


def first_phase(checkout):
    checkout.phase("01-tax", DECISION)
    commit(checkout, "feat(01-01): add tax", tax=TAX, old="RATE = 7\n")
    problem = ("Off by a cent", "Tax was rounded twice.", "Round once.", "src/tax.py")
    checkout.finish("01-tax", "Tax on orders", files=["src/tax.py"], problems=[problem])
    commit(checkout, "docs(01-01): complete tax")
    return checkout


@pytest.fixture
def taxed(project):
    """One finished phase, whose decision names two files and two functions."""
    project.git("init")
    commit(project, "Start")
    return first_phase(project)


def fates(checkout, **settings):
    with checkout.palace(**settings) as palace:
        return {name.name: (name.state, name.now, name.commit) for name in palace.why("1 D-01").item.code}


FIXTURES = {"taxed": taxed}
