"""The manual's examples print what it says that they print, and its links lead somewhere."""

import re
import shutil

import pytest
from gsd_kit import example, launcher, path_of
from kit import REPOSITORY
from transcripts import Step, Terminal, steps_of

TUTORIAL = REPOSITORY / "docs" / "tutorial.md"
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("examples/*.md")])
#: A reader has told git who they are.
GIT_IDENTITY = {
    "GIT_AUTHOR_NAME": "Reader",
    "GIT_AUTHOR_EMAIL": "reader@example.invalid",
    "GIT_COMMITTER_NAME": "Reader",
    "GIT_COMMITTER_EMAIL": "reader@example.invalid",
}


def name(page):
    return page.relative_to(REPOSITORY).as_posix()


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", read(page))


def anchors(page):
    """The fragments that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def terminal_in(folder, scratch):
    return Terminal(folder, scratch, PATH=path_of(launcher(scratch / "bin")), **GIT_IDENTITY)


def follow(page, type_command):
    for step in steps_of(read(page)):
        printed = type_command(step.command)
        assert step.shows(printed), f"$ {step.command}\n{printed}\nBut {name(page)} shows:\n{step.output}"


def test_the_tutorial_works_as_written_and_leaves_nothing_behind(model, home, tmp_path, monkeypatch):
    """It starts after `pip install`, at the top of a clone, with none of phasemem's variables set."""
    monkeypatch.delenv("PHASEMEM_HUB")
    clone = tmp_path / "clone"
    shutil.copytree(REPOSITORY / "examples", clone / "examples")
    follow(TUTORIAL, terminal_in(clone, tmp_path).type)
    assert list(home.rglob("*phasemem*")) == []


@pytest.mark.parametrize("page", [page for page in PAGES if page != TUTORIAL and steps_of(read(page))], ids=name)
def test_a_pages_examples_work_in_a_new_copy_of_the_example_project(page, model, tmp_path, request):
    if "$ phasemem hub start" in read(page):
        # This stops the hub even when the page's own `hub stop` is never reached.
        request.getfixturevalue("hub")
    project = example(tmp_path / "bike-share")
    follow(page, terminal_in(project.root, tmp_path).type_quickly)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_pages_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    readme = read(REPOSITORY / "README.md")
    assert [name(page) for page in REPOSITORY.glob("docs/*.md") if f"({name(page)})" not in readme] == []


def test_output_that_differs_from_the_page_is_noticed():
    quiet, counted = steps_of("```console\n$ cd app\n$ phasemem sync\n7 filed, ...\n```\n")
    assert quiet == Step("cd app", "")
    assert not quiet.shows("bash: cd: app: No such file or directory\n")
    assert counted.shows("7 filed, 0 refused\n")
    assert not counted.shows("6 filed, 1 refused\n")
