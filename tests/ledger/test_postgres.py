"""A team's PostgreSQL: many machines, a server that goes away, roles, backups and the password."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from io import StringIO
from pathlib import Path
from urllib.parse import quote

import postgres_kit
import provide
import pytest
from kit import REPOSITORY, Checkout
from palace_kit import call, files_holding, found, sync
from postgres_kit import query

from phasemem import cli
from phasemem.errors import PalaceUnavailable, PalaceUnwritable
from phasemem.ledger import postgres
from phasemem.ledger.store import FORMAT_VERSION

pytestmark = pytest.mark.real
globals().update(postgres_kit.FIXTURES)
DECISION = "Invoices are kept for thirty days."

#: Says when it is ready, and starts at a word from the test, so that all start together.
STARTER = """
import sys
from phasemem import Palace
import phasemem.ledger.postgres
print(flush=True), input()
with Palace(sys.argv[1], deadline_s=120) as palace:
    assert palace.save(f"Note of {sys.argv[2]}.").outcome == "filed"
"""
#: Writes without a pause until it has met the outage, and then three rounds more.
WRITER = """
import itertools, sys, time
from phasemem import Palace
from phasemem.errors import PalaceUnavailable
palace, name, failed_in = Palace(sys.argv[1], deadline_s=120), sys.argv[2], None
for turn in itertools.count():
    for attempt in range(1200):
        try:
            assert palace.save(f"Note {turn} of {name}.").id and palace.save(f"Common note {turn % 3}.").id
            palace.sync()
            break
        except PalaceUnavailable:
            if failed_in is None:
                failed_in = turn
                print("failed", flush=True)
            time.sleep(0.1)
    else:
        sys.exit("the server never came back")
    if turn == 0:
        print("writing", flush=True)
    if failed_in is not None and turn == failed_in + 3:
        break
    time.sleep(0.2)
print(turn + 1)
"""


@pytest.fixture
def shop(project):
    project.phase("01-billing", DECISION)
    project.phase("02-invoices", "Invoices are mailed.")
    return project


@pytest.fixture
def machines(shop, tmp_path):
    """Run a script in several clones, each with a home folder of its own."""
    shop.commit()
    with ExitStack() as stack:

        def start(script, count):
            for n in range(count):
                clone = shutil.copytree(shop.root, tmp_path / f"machine{n}" / "shop")
                process = subprocess.Popen(
                    [sys.executable, "-c", script, clone, f"writer{n}"],
                    env=os.environ | {"HOME": str(clone.parent)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
                stack.enter_context(process)
                stack.callback(process.kill)
                yield process

        yield lambda script, count: list(start(script, count))


@pytest.mark.parametrize("is_upgrade", [False, True])
def test_machines_that_start_together_migrate_once(url, machines, tmp_path, is_upgrade, monkeypatch):
    if is_upgrade:
        monkeypatch.setattr(postgres, "MIGRATIONS", postgres.MIGRATIONS[:2])
        monkeypatch.setattr(postgres, "FORMAT_VERSION", 2)
        postgres.Postgres(url, False, lambda: 10).close()
    starters = machines(STARTER, 6)
    assert [each.stdout.readline() for each in starters] == ["\n"] * 6
    for each in starters:
        print(file=each.stdin, flush=True)
    assert [each.wait(120) for each in starters] == [0] * 6
    assert query(url, "SELECT * FROM format") == [(FORMAT_VERSION,)]
    assert query(url, "SELECT count(*), count(DISTINCT wing) FROM drawers") == [(6, 1)]


def test_sixteen_writers_and_a_crash_lose_and_double_nothing(server, url, machines):
    writers = machines(WRITER, 16)
    assert [each.stdout.readline() for each in writers] == ["writing\n"] * 16
    server.stop("immediate")
    try:
        assert [each.stdout.readline() for each in writers] == ["failed\n"] * 16
    finally:
        server.start()
    turns = [int(each.stdout.readline()) for each in writers]
    wanted = [f"Note {turn} of writer{n}." for n, count in enumerate(turns) for turn in range(count)]
    wanted += [f"Common note {turn}." for turn in range(3)]
    assert sorted(text for (text,) in query(url, "SELECT text FROM items WHERE kind = 'note'")) == sorted(wanted)
    for table in ("drawers", "versions", "contents", "readings"):
        assert query(url, f"SELECT count(*) FROM {table}") == [(len(wanted) + 2,)]
    [(wing,)] = query(url, "SELECT id FROM wings")
    indexed = query(url, f"SELECT serial FROM words_{wing}_items ORDER BY 1")
    assert indexed == query(url, "SELECT serial FROM items ORDER BY 1")


def test_while_the_server_is_down_hooks_skip_and_later_catch_up(server, url, shop):
    with shop.palace() as kept_open:
        kept_open.sync()
        server.stop()
        try:
            shop.finish("01-billing", "A wombat mailer")
            assert shop.json("hook", "verify:post", "--phase", 1)["status"] == "skipped"
            reply = shop.json("hook", "plan:pre", "--phase", 2)
            assert reply["status"] == "skipped" and "unavailable" in (shop.root / reply["path"]).read_text()
            saved = shop.run("save", "A note.")
            assert saved.returncode == 1 and saved.stderr.count(b"\n") == 1 and b"check the server" in saved.stderr
        finally:
            server.start()
        assert "wombat" in kept_open.recall(topic="wombat mailer").text
        assert len(kept_open.status().skips) == 2


def test_a_server_that_never_answers_still_leaves_a_brief(shop):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"postgresql://owner@127.0.0.1:{silent.getsockname()[1]}/none"
        reply = shop.json("hook", "plan:pre", "--deadline-s", 4, env={"PHASEMEM_PALACE": address})
    assert reply["status"] == "skipped" and "unavailable" in (shop.root / reply["path"]).read_text()


def test_a_locked_wing_is_still_read(url, shop):
    with shop.palace() as holder, shop.palace(deadline_s=0.2) as other:
        holder.sync()
        with holder._writable().ledger.transaction():
            with pytest.raises(PalaceUnwritable, match="locked"):
                other.save("A note.")
            assert DECISION in other.recall(2).text


HEAD, TAIL = "Qx7vz", "Kp4wj"


@pytest.mark.parametrize(
    "shape",
    [
        "postgresql://owner:{0}{1}@{at}/postgres",
        "postgresql://owner:{0}%40%2F{1}@{at}/postgres",
        "postgresql://owner@{at}/postgres?password={0}{1}",
        "postgresql://owner@{at}/postgres?password={0}&{1}",
        "postgresql://owner@{at}/postgres&password={0}{1}",
        "postgresql://owner:{0}@{1}@{at}/postgres",
        "postgresql://owner:{0}/{1}@{at}/postgres",
        "postgresql://owner:{0}?{1}@{at}/postgres",
        "postgresql://owner:{0}%zz{1}@{at}/postgres",
        "postgresql://owner:{0}%ff{1}@{at}/postgres",
        "postgresql://owner:{0}{1}",
        "postgresql+psycopg://owner:{0}{1}@{at}/postgres",
        "postgresql:/owner:{0}{1}@{at}/postgres",
        "host=127.0.0.1 password={0}{1}",
    ],
)
def test_a_wrong_or_malformed_address_never_shows_its_password(server, shop, home, monkeypatch, shape):
    monkeypatch.setenv("PHASEMEM_PALACE", shape.format(HEAD, TAIL, at=f"127.0.0.1:{server.port}"))
    monkeypatch.chdir(shop.root)
    hook, said = shop.run("hook", "plan:pre", "--json"), StringIO()
    assert json.loads(hook.stdout)["status"] == "skipped"
    assert cli.main(["save", "A note."], said, said) == 1
    for command in ("status", "doctor", "recall", "export"):
        cli.main([command, "--json"], said, said)
    everything = f"{said.getvalue()} {hook.stdout} {hook.stderr} {list(shop.root.rglob('*'))}"
    assert "fault in phasemem" not in everything
    for part in (HEAD, TAIL):
        assert part not in everything and not files_holding(part, home, shop.root)


def test_the_hub_serves_it_and_keeps_the_password(server, url, shop, home, model, monkeypatch):
    password = f"{HEAD}@/ {TAIL}"
    query(url, f"CREATE ROLE odd LOGIN SUPERUSER PASSWORD '{password}'")
    monkeypatch.setenv("PHASEMEM_PALACE", url.replace(f"owner:{server.password}", f"odd:{quote(password, safe='')}"))
    monkeypatch.setenv("PHASEMEM_HUB", "true")
    try:
        said = [shop.json("sync"), hub := shop.json("hub", "start"), shop.json("hook", "plan:pre")]
        assert said[-1]["recall"] == "ok"
        server.stop()
        server.start()
        # From another machine, of which this hub hears nothing.
        note = call(shop, "save", "The quokka printer jams.", settings={"palace": url})
        assert shop.json("search", "quokka")["items"][0]["id"] == note.id
        call(shop, "forget", note.id, settings={"palace": url})
        assert note.id not in str(shop.json("search", "quokka"))
        said += [shop.json("status"), shop.json("doctor"), now := shop.json("hub", "status")]
        assert now["pid"] == hub["pid"] and now["requests"] >= 3
        arguments = subprocess.run(["ps", "-ww", "-o", "args=", "-p", str(hub["pid"])], capture_output=True).stdout
        assert b"phasemem.hub" in arguments
    finally:
        shop.json("hub", "stop")
    assert HEAD not in f"{said} {arguments}" and not files_holding(HEAD, home, shop.root)


@pytest.mark.parametrize("file", [".planning/config.json", ".pi/mempalace.json"])
def test_a_repository_cannot_give_the_address(server, shop, file):
    address = server.new_database()
    (shop.root / file).parent.mkdir(exist_ok=True)
    asked = {"version": 1, "palace": address} if file.startswith(".pi") else {"phasemem": {"palace": address}}
    (shop.root / file).write_text(json.dumps(asked))
    done = shop.run("save", "A note.")
    assert done.returncode == 1 and b"remote address" in done.stderr and server.password.encode() not in done.stderr
    assert query(address, "SELECT 1 FROM pg_namespace WHERE nspname = 'phasemem'") == []


def test_the_documented_roles_work(server, url, shop, tmp_path):
    script = re.search(r"```sql\n(.*?)```", (REPOSITORY / "docs/teams.md").read_text(), re.S)[1]
    script = script.replace("DATABASE memory", f"DATABASE {url.rpartition('/')[2]}")
    query(url, script + "\n".join(line.replace("ada", "bo") for line in script.split("\n") if " ada " in line))
    logins = {}
    for name in ("ada", "bo", "reader"):
        query(url, f"ALTER ROLE {name} PASSWORD '{server.password}'")
        logins[name] = {"palace": url.replace("owner", name)}
    assert sync(shop, **logins["ada"]) == {"filed": 2}
    assert call(shop, "save", "The quokka printer jams.", settings=logins["bo"]).outcome == "filed"
    assert call(Checkout(tmp_path / "garden"), "save", "Tulips.", settings=logins["bo"]).outcome == "filed"
    assert call(shop, "repair", settings=logins["ada"]).wings == 2
    assert "quokka" in found(shop, "quokka", settings=logins["reader"] | {"read_only": True})
    with pytest.raises(PalaceUnwritable, match="roles"):
        call(shop, "save", "A note.", settings=logins["reader"])


def test_without_pgvector_the_remedy_is_named(server, url, shop):
    query(url, f"CREATE ROLE plain LOGIN PASSWORD '{server.password}'")
    with pytest.raises(PalaceUnavailable, match="CREATE EXTENSION vector"):
        sync(shop, palace=url.replace("owner", "plain"))


def test_a_demand_for_tls_is_kept(url, shop):
    with pytest.raises(PalaceUnavailable, match="SSL"):
        sync(shop, palace=f"{url}?sslmode=require")


def test_the_documented_backup_restores(server, url, shop, tmp_path):
    call(shop, "save", "The quokka printer jams.")
    before, restored, dump = list(call(shop, "export")), server.new_database(), Path(tmp_path, "memory.dump")
    programs = provide.postgres()
    subprocess.run([programs / "pg_dump", "--format=custom", "--schema=phasemem", f"--file={dump}", url], check=True)
    query(restored, "CREATE EXTENSION vector")
    subprocess.run([programs / "pg_restore", f"--dbname={restored}", dump], check=True)
    with shop.palace(palace=restored) as palace:
        assert list(palace.export()) == before
        assert palace.save("Another note.").outcome == "filed" and palace.search("quokka").items
