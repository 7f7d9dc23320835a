import subprocess
from urllib.parse import urlsplit

import pytest
from palace_kit import rows
from viewer_kit import fetch, get, served, viewer

from phasemem.viewer.answers import ROUTES


@pytest.fixture
def shop(project):
    project.phase("01-jobs", "Jobs run on Redis")
    project.finish("01-jobs", "A job queue")
    project.phase("02-mail", "Mail is sent by a job", date="2026-04-01")
    return project


def test_only_its_own_address_with_its_token_is_answered(shop):
    with viewer(shop.root) as url, served(shop.root) as other:
        status, _, headers = fetch(url)
        assert (status, urlsplit(url).hostname) == (200, "127.0.0.1")
        assert "default-src 'self'" in headers["Content-Security-Policy"]
        for path in ("/", "/api/overview", "/style.css", urlsplit(other).path):
            assert fetch(url, path=path)[0] == 401
        assert fetch(url, "api/overview", headers={"Host": f"rebound.invalid:{urlsplit(url).port}"})[0] == 403
        assert fetch(url, "api/overview", method="POST")[0] == 501
        assert [fetch(url, route)[0] for route in ("../answers.py", "api/item?id=nothing", "api/search")] == [
            404,
            404,
            400,
        ]


def test_browsing_writes_nothing(shop):
    (shop.root / "app.py").touch()
    with viewer(shop.root) as url:
        before = rows()
        shop.phase("03-new", "Not filed by a page")
        asked = "q=jobs&id=1+D-01&ids=nothing&phase=.planning/phases/02-mail&path=app.py"
        for name, route in ROUTES.items():
            assert fetch(url, f"{name}?{asked}")[0] == (405 if route.writes else 200)
        assert rows() == before
    assert list(shop.root.rglob("MEMORY-RECALL.md")) == []


def test_the_grid_tells_what_ran_what_was_caught_up_and_what_was_skipped(shop):
    shop.json("hook", "discuss:post", "--phase", "1")
    shop.json("hook", "plan:pre", "--phase", "1", "--set", "recall_on_plan=false")
    shop.json("hook", "plan:post", "--phase", "1", "--bad-flag")
    with served(shop.root) as url:
        grid = get(url, "hooks")
    assert grid["strays"] == []
    cells = grid["rows"][1]["cells"]
    assert [cell["state"] for cell in cells] == ["none", "ran", "skipped", "skipped", "caught up", "caught up", "none"]
    assert cells[2]["reason"] == "recall_on_plan is off"
    assert "--bad-flag" in cells[3]["reason"]


def test_an_amendment_that_was_later_replaced_still_shows_in_its_own_time(shop):
    shop.phase("03-retry", "Failed ones wait a minute; amends phase 1 D-01", date="2026-05-01")
    shop.phase("04-calm", "Nothing waits; supersedes phase 3 D-01", date="2026-06-01")
    with served(shop.root) as url:
        hits = [get(url, "search", q="Redis", kind="decision", as_of=phase)["items"][0] for phase in (2, 3, 4)]
        assert fetch(url, "api/search?q=Redis&limit=0")[0] == 400
    assert [len(hit["amended_by"]) for hit in hits] == [0, 1, 0]


def test_bash_completes_commands_and_their_flags(project):
    script = project.run("completion", "bash").stdout.decode()

    def offered(*words):
        ask = f"COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}; _shtab_phasemem; echo ${{COMPREPLY[@]}}"
        return subprocess.run(["bash"], input=f"{script}\n{ask}", capture_output=True, text=True).stdout.split()

    assert offered("phasemem", "rec") == ["recall"]
    assert offered("phasemem", "search", "--as") == ["--as-of"]
