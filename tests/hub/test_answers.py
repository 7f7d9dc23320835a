"""The hub only makes things faster: it gives each caller the answer that the caller would have worked out itself."""

import io
import shutil

import pytest
from kit import Checkout, context
from palace_kit import SECRET, call, files_holding, ledger_file, rows, sql, sync

from phasemem import cli, log

ALONE = {"PHASEMEM_HUB": "false"}


@pytest.fixture
def shop(project):
    project.phase("01-invoices", "Invoices are numbered per tenant", "Refunds take 30 days", goal="Issue invoices.")
    project.finish(
        "01-invoices", "An invoice printer", problems=[("Totals drift", "Floats lost cents", "Use integers")]
    )
    project.phase("02-refunds", "Refunds take 90 days; supersedes Phase 1 D-02", "O reembolso é feito em cartão")
    project.phase("03-export", "Invoices are exported as CSV, as in Phase 1 D-01", goal="Export invoices and refunds.")
    project.plan("03-export", "Write the exporter.", body="Follow Phase 1 D-02.")
    return project


def through(hub, checkout, *arguments, **options):
    """Run a command, and make sure that it was the hub that answered."""
    before = hub.status.requests
    done = checkout.run(*arguments, **options)
    assert hub.status.requests == before + 1
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def here(*arguments):
    out, err = io.StringIO(), io.StringIO()
    return cli.main(list(arguments), out, err), out.getvalue(), err.getvalue()


def test_forwarded_commands_answer_as_local_ones_do(shop, hub, monkeypatch):
    shop.write("notes/leak.md", f"The address is {SECRET}")
    sync(shop)
    call(shop, "hub", "start")
    monkeypatch.chdir(shop.root)
    codes = set()
    for command in (
        "recall --phase 3",
        "recall --topic reembolso --json",
        "recall --phase 3 --no-write --recall-budget=700 --set memory_mode=replace",
        "recall --phase 77",
        "recall --phase 3 --topic both --json",
        "recall --set nonsense=1",
        "recall --recall-budget 3",
        "search cartão --limit 2",
        "search --history refunds --as-of 1 --json",
        "search",
        "search refunds --wing elsewhere",
        "capture --phase 1",
        "capture .planning/notes/leak.md",
        "capture absent.md --json",
        "check --phase 3",
        "facts refunds --history",
        "why nothing",
        f"why {call(shop, 'search', 'numbered').items[0].id}",
        "wake-up",
        "promises",
        "recall --file src/totals.py",
        "review --phase 3",
        "status --json",
        "supersede",
        "graph --format mermaid",
        "tunnels",
        "diary",
        "sessions",
        "handoff",
        "show .planning/phases/02-refunds/02-CONTEXT.md --json",
        "show nothing",
    ):
        answer = through(hub, shop, *command.split())
        assert answer == here(*command.split()), command
        codes.add(answer[0])
    assert codes == {0, 1, 2}
    assert not list(log.read("crash"))


def test_standard_input_and_exact_bytes_pass_through_it(shop, hub):
    content = context("Quittungen für 東京").replace("\n", "\r\n").encode("utf-16")
    source = shop.write("phases/04-receipts/04-CONTEXT.md", content)
    sync(shop)
    call(shop, "hub", "start")

    def asked(*arguments, requests, **options):
        before = hub.status.requests
        done = shop.run(*arguments, **options)
        assert (done.returncode, hub.status.requests - before) == (0, requests), done.stderr
        return done.stdout

    assert asked("show", source, requests=1) == content
    assert b"Use integers" in asked("recall", "--error", "-", input=b"Totals drift: floats lost cents", requests=2)
    note = asked("save", "-", input="Äpfel\r\nby weight".encode(), requests=2).split()[1].decode()
    assert asked("show", note, requests=1) == "Äpfel\r\nby weight".encode()
    assert b"Recorded 0" in asked("review", "--phase", 3, "--apply", "-", input=b"[]", requests=2)
    # Too much for a request, and still not lost.
    huge = b"collecting\n" * 100_000 + b"Error: totals drift, floats lost cents"
    assert b"Use integers" in asked("recall", "--error", "-", input=huge, requests=1)


def test_status_neither_starts_it_nor_has_it_file_anything(shop, hub):
    sync(shop)
    shop.json("status")
    assert not hub.folder.exists()
    call(shop, "hub", "start")
    hub.settled()
    source = shop.phase("04-receipts", "Receipts are mailed")
    through(hub, shop, "status")
    hub.settled()
    assert shop.json("status")["uncaptured"] == [source]


def test_a_request_carries_its_callers_project_folder_and_settings(shop, hub, tmp_path):
    farm = Checkout(tmp_path / "farm").configure(enabled=True, recall_budget=600)
    farm.phase("01-hens", *(f"Hens of coop {n} are fed barley {n} times in a week" for n in range(12)))
    farm.phase("02-eggs", "Eggs of barley hens are graded")
    farm.phase("workstreams/dairy/phases/02-milk", "Milk is chilled")
    (farm.root / "papers").mkdir()
    (farm.root / "papers" / "vet.md").write_text("The vet calls on Mondays")
    shop.json("hub", "start", env={"PHASEMEM_RECALL_BUDGET": "900", "PHASEMEM_WING": "starter", "GSD_PROJECT": "x"})

    brief = through(hub, farm, "hook", "discuss:pre", "--phase", 2)[1]
    assert "barley" in brief and "Wing: farm" in brief and len(brief) <= 600
    assert len(through(hub, farm, "recall", "--phase", 2, env={"PHASEMEM_RECALL_BUDGET": "5000"})[1]) > 900
    assert "02-milk" in through(hub, farm, "hook", "plan:pre", "--phase", 2, env={"GSD_WORKSTREAM": "dairy"})[1]
    assert "papers/vet.md" in through(hub, farm, "capture", "vet.md", cwd=farm.root / "papers")[1]
    brief = through(hub, farm, "recall", "--project", "../shop", "--phase", 3)[1]
    assert "per tenant" in brief and "barley" not in brief
    farm.configure(enabled=True, recall_on_plan=False)
    assert "recall_on_plan is off" in through(hub, farm, "hook", "plan:pre")[2]


def test_it_sees_what_other_processes_do(shop, hub):
    def found(query, *flags):
        return through(hub, shop, "search", query, *flags)[1]

    shop.commit()
    call(shop, "hub", "start")
    assert "per tenant" in found("invoices")
    hub.settled()
    call(shop, "save", "Quinces are sold by weight")
    assert "by weight" in found("quinces")

    shop.git("checkout", "-b", "other")
    shop.phase("01-invoices", "Invoices are numbered per warehouse", "Refunds take 30 days")
    assert "per warehouse" in found("numbered") and "per tenant" not in found("numbered")
    shop.commit()
    shop.git("checkout", "main")
    assert "per tenant" in found("numbered") and "per warehouse" not in found("numbered")

    shop.archive("v1.0", "01-invoices")
    assert "v1.0-phases/01-invoices" in found("numbered")
    hub.settled()
    call(shop, "supersede", "1 D-01", "3 D-01")
    assert "per tenant" not in found("numbered") and "per tenant" in found("numbered", "--history")

    hub.settled()
    shutil.rmtree(shop.planning / "phases" / "02-refunds")
    assert "folder gone" in found("reembolso")

    hub.settled()
    shutil.rmtree(hub.palace)
    call(shop, "save", "Medlars are sold by the dozen")
    assert "by the dozen" in found("sold") and "by weight" not in found("sold")
    assert not list(log.read("crash"))


def test_a_forgotten_note_leaves_the_hub_and_its_files(shop, hub, model, home):
    note = call(shop, "save", "Quinces are sold by weight")
    call(shop, "hub", "start")
    assert hub.settled().indexed
    call(shop, "forget", note.id)
    assert not hub.status.running and not hub.index.exists()
    call(shop, "hub", "start")
    assert "Quinces" not in through(hub, shop, "search", "fruit sold by weight")[1]
    assert hub.settled().indexed == sql("SELECT count(*) FROM vectors")[0][0]
    hub.stop()
    assert not files_holding("quinces", home)


def test_the_backlog_is_embedded_and_the_brief_has_the_same_bytes(shop, hub, model):
    goods = "apples baskets candles dates eggs figs grapes honey inks jars kettles lamps".split()
    for at, good in enumerate(goods[:8]):
        decisions = (f"Invoices for {good} list {other} on line {n}" for n, other in enumerate(goods))
        shop.write(f"milestones/v0.1-phases/0{at}-{good}/0{at}-CONTEXT.md", context(*decisions, date="2026-01-01"))
    call(shop, "hub", "start")
    assert through(hub, shop, "hook", "discuss:post", "--phase", 3, "--deadline-s", 90)[0] == 0
    assert hub.settled().indexed > 96
    status = call(shop, "status")
    assert (status.uncaptured, status.unembedded) == ([], 0)

    brief = shop.planning / "phases" / "03-export" / "MEMORY-RECALL.md"
    through(hub, shop, "hook", "plan:pre", "--phase", 3, "--deadline-s", 90)
    with_hub = brief.read_bytes()
    brief.unlink()
    shop.run("hook", "plan:pre", "--phase", 3, "--deadline-s", 90, env=ALONE)
    assert brief.read_bytes() == with_hub and b"per tenant" in with_hub and b"not embedded" not in with_hub


def test_read_only_writes_nothing_to_the_palace(shop, hub, model, monkeypatch):
    sync(shop, model="none")
    shop.phase("04-late", "Reminders go out on Sundays")
    before, held = ledger_file().read_bytes(), rows()
    monkeypatch.setenv("PHASEMEM_READ_ONLY", "true")
    call(shop, "hub", "start")
    assert "90 days" in through(hub, shop, "search", "how long until money is given back")[1]
    assert "per tenant" in through(hub, shop, "hook", "discuss:pre", "--phase", 3, "--deadline-s", 90)[1]
    assert "read_only" in through(hub, shop, "hook", "discuss:post", "--phase", 4)[2]
    assert through(hub, shop, "capture", "--phase", 4)[0] == 1
    hub.settled()
    hub.stop()
    assert rows() == held and ledger_file().read_bytes() == before
    assert [path.name for path in ledger_file().parent.iterdir()] == ["ledger.sqlite3"]
    assert not list(log.read("crash"))
