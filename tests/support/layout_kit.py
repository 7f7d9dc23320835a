"""Layouts that GSD supports, each with the answer that phasemem must give. The real GSD is asked the same."""

from kit import Checkout

#: The folders and files to make, the start, and the root. `NAME=JSON` makes a project with those settings.
ROOTS = {
    "the root itself": (["a={}"], "a", "a"),
    "a plain subfolder": (["a={}"], "a/src/deep", "a"),
    "inside the plans": (["a={}", "a/.git"], "a/.planning/phases", "a"),
    "a nested repository": (["a={}", "a/.git", "a/lib/.git"], "a/lib", "a/lib"),
    "a listed sub-repo": (['a={"sub_repos":["api"]}', "a/api/.git"], "a/api/src", "a"),
    "one listed under planning": (['a={"planning":{"sub_repos":["api"]}}', "a/api/.git"], "a/api", "a"),
    "an unlisted sub-repo": (['a={"sub_repos":["api"]}', "a/web/.git"], "a/web", "a/web"),
    "multiRepo": (['a={"multiRepo":true}', "a/api/.git"], "a/api/src", "a"),
    "multiRepo above a project": (['a={"multiRepo":true}', "a/api/.git", "a/api={}"], "a/api/src", "a/api"),
    "a listed one with plans": (['a={"sub_repos":["api"]}', "a/api/.git", "a/api={}"], "a/api", "a/api"),
    "below a listed one with plans": (['a={"sub_repos":["api"]}', "a/api/.git", "a/api={}"], "a/api/src", "a"),
    "a package with plans": (["a={}", "a/.git", "a/pkg={}"], "a/pkg", "a/pkg"),
    "below a package with plans": (["a={}", "a/.git", "a/pkg={}"], "a/pkg/src", "a"),
    "nested plans and no git": (["a={}", "a/pkg={}"], "a/pkg/src", "a/pkg"),
    "broken settings": (["a={", "a/api/.git"], "a/api", "a/api"),
    "settings that are a list": (["a=[]"], "a/src", "a"),
    "plans in the home folder": (["home={}"], "home/notes", "home"),
    "a repository in that home": (['home={"sub_repos":["api"]}', "home/api/.git"], "home/api", "home/api"),
    "plans above the home folder": ([".={}"], "home/notes", "home/notes"),
}

#: STATE.md, and the phase that it names.
STATES = {
    "Phase: 3 of 8 (Cart)": "3",
    "**Current Phase:** 02.1": "02.1",
    "---\ncurrent_phase: 4\n---\n## Current Position\nPhase: 3": "4",
    "---\ncurrent_phase: '02.10'\n---\n": "02.10",
    "---\ncurrent_phase: null\n---\n## Current Position\nPhase: 3": "3",
    "## Current Position\n\n| Field | Value |\n|---|---|\n| Phase | 5 of 8 |": "5",
    "## Current Position\n\n| Current Phase | 12A |": "12A",
    "## History\nPhase: 1\n\n## Current Position\nPhase: 6 — Tax": "6",
    "### Current Position\nPhase: Phase 7 (Tax)\n## Later\n**Phase:** 9": "7",
    "## Current Position\nPhase: 2\n**Phase:** 3": "3",
    "## Current Position\nPhase: CK-04 (Tax)": "04",
    "## Current Position\nPhase: Not started (defining requirements)\n## History\nPhase: 1": "",
    "## Current Position\nPhase: Milestone v1.0 complete": "",
}

#: The folders under `phases/`, and the one that each typed id means.
FOLDERS = {
    "numbers": (
        ["00-spike", "02-cart", "02.1-fix", "02.10-fix", "06-2fa", "07-12-factor", "12A-tax", "999.1-idea"],
        {"0": 0, "2": 1, "02.1": 2, "2.10": 3, "6": 4, "7": 5, "7-12": 5, "12a": 6, "999.1": 7, "2-1": None, "3": None},
    ),
    "a project code": (["CK-01-base", "A_VERY_LONG_CODE-02-cart"], {"1": 0, "CK-01": 0, "2": 1, "CK-03": None}),
    "milestone-prefixed": (
        ["01-01-base", "02-01-cart", "02-01.1-fix", "02-04-01-part", "02-12-tax", "CK-03-01-next"],
        {"1": 0, "1-1": 0, "2-01": 1, "2-01.1": 2, "2-04-01": 3, "2-12": 4, "CK-3-01": 5, "2": None, "2.1": None},
    ),
    "letters first": (["P1-setup", "P10-ship"], {"P1": 0, "p10": 1, "P2": None}),
}


def build(base, parts, start):
    """Make one of `ROOTS` under `base`, and return its start."""
    for part in parts:
        folder, _, settings = part.partition("=")
        (base / folder).mkdir(parents=True, exist_ok=True)
        if settings:
            Checkout(base / folder).write("config.json", settings)
    (base / start).mkdir(parents=True, exist_ok=True)
    return base / start


def with_workstreams(project):
    for name in ("web", "till"):
        project.phase(f"workstreams/{name}/phases/01-base", f"The {name} keeps its own price list.")
        project.phase(f"workstreams/{name}/phases/02-pay", "Cards pay the list price.", title=f"{name} payments")
        project.write(f"workstreams/{name}/STATE.md", "## Current Position\n\nPhase: 2 of 2\n")
    return project


def worktree(project, folder, has_plans):
    if not has_plans:
        (project.root / ".gitignore").write_text(".planning/\n")
    project.commit()
    project.git("worktree", "add", folder)
    (folder / "src").mkdir()
    return folder
