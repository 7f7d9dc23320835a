"""What each hook does when all is well, and that it does nothing when memory is off."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kit import REPOSITORY, Checkout, tree
from palace_kit import PASSWORD, SECRET, call, files_holding, sql

from phasemem.ipc.wire import POINTS

BRIEF = ".planning/phases/02-export/MEMORY-RECALL.md"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", "Invoices are numbered per tenant", goal="Issue invoices.")
    project.plan("01-invoices", "Number the invoices.")
    project.finish("01-invoices", "Invoice numbering", problems=[("Gaps", "Numbers were skipped", "Lock the counter")])
    project.write("phases/01-invoices/01-UAT.md", "# UAT\n\nAll passed.\n")
    project.phase("02-export", "Invoices are exported as CSV", goal="Export each tenant's invoices.")
    return project


def test_discuss_pre_prints_a_brief_from_the_roadmap_and_writes_no_file(shop):
    shop.write("ROADMAP.md", "### Phase 3: Credit notes\n**Goal**: Number credit notes like each tenant's invoices\n")
    before = tree(shop.root)
    done = shop.run("hook", "discuss:pre", "--phase", "3")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Invoices are numbered per tenant" in done.stdout
    assert tree(shop.root) == before


def test_plan_pre_recalls_what_no_hook_captured_and_leaves_a_record(shop):
    reply = shop.json("hook", "plan-pre", "--raw")
    assert (reply["status"], reply["path"]) == ("done", BRIEF)
    assert "Invoices are numbered per tenant" in (shop.root / BRIEF).read_text()
    assert [(run.point, run.phase, run.status) for run in call(shop, "status").runs] == [
        ("plan:pre", "02-export", "done")
    ]


@pytest.mark.parametrize(
    ("point", "files", "rooms", "predicates"),
    [
        # The review and the plan check catch up with everything first.
        (
            "discuss:post",
            ["01-CONTEXT.md"],
            {"planning", "decisions", "milestones", "problems"},
            {"decided", "fixed_by", "delivered"},
        ),
        (
            "plan-post",
            ["01-01-PLAN.md"],
            {"planning", "decisions", "milestones", "problems"},
            {"decided", "fixed_by", "delivered"},
        ),
        ("execute-wave-post", ["01-01-SUMMARY.md"], {"milestones", "problems"}, {"fixed_by", "delivered"}),
        ("VERIFY:POST", ["01-01-SUMMARY.md", "01-UAT.md"], {"milestones", "problems"}, {"fixed_by", "delivered"}),
    ],
)
def test_a_capturing_hook_files_its_own_artifacts(shop, point, files, rooms, predicates):
    reply = shop.json("hook", point, "--phase=1")
    assert reply["status"] == "done"
    assert [(os.path.basename(d["source"]), d["outcome"]) for d in reply["drawers"]] == [(f, "filed") for f in files]
    assert set(call(shop, "status").rooms) == rooms
    assert {name for (name,) in sql("SELECT predicate FROM facts")} == predicates


def test_ship_post_writes_the_diary_under_the_mempalace_key_from_any_folder(shop, tmp_path):
    shop.write("config.json", '{"mempalace": {"enabled": true}}')
    done = shop.run("--project", shop.root, "hook", "ship:post", "--phase", "1", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, b"phasemem: 01-invoices: diary entry filed\n")
    assert "Invoice numbering" in call(shop, "read_diary")[0].text


def test_a_hook_names_a_refused_file_and_never_its_value(shop, home):
    shop.phase("02-export", f"Read from {SECRET}")
    done = shop.run("hook", "discuss:post")
    assert done.returncode == 0 and b"refused .planning/phases/02-export/02-CONTEXT.md" in done.stdout
    assert PASSWORD.encode() not in done.stdout + done.stderr
    assert files_holding(PASSWORD, home) == []


@pytest.mark.parametrize("before", [[], ["plan:pre"], ["plan:pre", "--phase"]])
def test_a_credential_passed_by_mistake_reaches_no_log(shop, home, before):
    token = "github" + "_pat_" + "11" + PASSWORD + "Ab3dE" + "_" + "k9Jw2Qx7Lp" * 6
    done = shop.run("hook", *before, token, "--bogus")
    assert done.returncode == 0 and PASSWORD.lower().encode() not in (done.stdout + done.stderr).lower()
    assert files_holding(PASSWORD, home, shop.root) == []


@pytest.mark.parametrize(
    ("settings", "environment"),
    [
        (None, {}),
        ({"phasemem": {"enabled": "False", "deadline_s": "soon"}, "mempalace": {"enabled": True}}, {}),
        ({"phasemem": {"enabled": True}}, {"MEMPALACE_BRIDGE_DISABLE": "1"}),
        ("{broken", {"PHASEMEM_ENABLED": "0"}),
    ],
)
def test_off_is_silent_and_leaves_everything_as_it_was(shop, home, settings, environment):
    (shop.planning / "config.json").unlink()
    if settings:
        shop.write("config.json", settings if isinstance(settings, str) else json.dumps(settings))
    before = tree(shop.root)
    for arguments in [*([point] for point in POINTS), ["plan:pre", "--bogus", "--ws", "../up"]]:
        done = shop.run("hook", *arguments, env=environment)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert shop.json("hook", "plan:pre", env=environment)["status"] == "disabled"
    assert (tree(shop.root), tree(home)) == (before, {})


def test_the_hook_path_and_its_stub_need_only_the_standard_library(shop):
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); from phasemem import hook, log;"
        "import phasemem.hook.stub, phasemem.ipc.client;"
        "hook.main(['plan:pre', '--bogus', '--json'])"
    )
    command = [sys.executable, "-I", "-S", "-c", script, REPOSITORY / "src"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, check=True)
    assert json.loads(done.stdout)["path"] == BRIEF


def test_a_projects_own_modules_do_not_shadow_ours(shop):
    (shop.root / "jinja2.py").write_text("raise SystemExit(9)")
    assert shop.json("hook", "discuss:post")["status"] == "done"


def test_a_hook_never_downloads_the_model(shop, monkeypatch):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    monkeypatch.delenv("PHASEMEM_MODEL")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            reply = shop.json("hook", "plan:pre", env={"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"})
        finally:
            server.shutdown()
    assert (reply["status"], reply["recall"], asked) == ("done", "degraded", [])
    assert "not downloaded" in reply["reason"]
    assert "Invoices are numbered per tenant" in (shop.root / BRIEF).read_text()


def test_a_project_whose_path_is_not_utf8_works_and_lists_its_skips(tmp_path):
    odd = Checkout(tmp_path / "caf\udce9 shop").configure(enabled=True)
    odd.phase("01-menu", "Menus change daily")
    assert odd.json("hook", "discuss:post")["status"] == "done"
    odd.run("hook", "plan:post", "--bogus")
    assert len(call(odd, "status").skips) == 1


def test_a_claude_code_that_drops_a_hooks_arguments_keeps_its_prompt(project):
    done = project.run(env={"CLAUDE_PLUGIN_ROOT": "plugin"})
    assert (done.returncode, done.stdout) == (0, b"") and b"2.1.139" in done.stderr
    assert project.run().returncode == 2


def test_a_brief_with_nothing_new_to_file_loads_no_library_that_it_does_not_use(shop, tmp_path):
    assert shop.json("hook", "plan:pre")["recall"] == "ok"
    for library in ("pydantic", "networkx", "markdown_it", "yaml", "tenacity", "onnxruntime"):
        (tmp_path / f"{library}.py").write_text("raise SystemExit(9)")
    assert shop.json("hook", "plan:pre", env={"PYTHONPATH": str(tmp_path)})["recall"] == "ok"
