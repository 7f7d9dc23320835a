"""A hub starts when wanted, is alone, leaves when idle, and costs a hook nothing when it is dead or hung."""

import http.client
import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hub_kit import is_alive, until
from palace_kit import call

from phasemem import assets, log
from phasemem.ipc import hub_control, hub_link

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these tests send signals")
DECIDED = "Invoices are numbered per tenant"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", DECIDED, goal="Issue invoices.")
    project.phase("02-export", "Invoices are exported as CSV", goal="Export each tenant's invoices.")
    return project


def assert_briefed(shop, **options):
    reply = shop.json("hook", "discuss:pre", "--phase", 2, "--deadline-s", 90, **options)
    assert (reply["status"], reply["recall"]) == ("done", "ok") and DECIDED in reply["text"]


def request(hub, method, route, token, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", hub.registration["port"], timeout=30)
    try:
        connection.request(method, route, body, {"Authorization": f"Bearer {token}"} if token else {})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_a_hook_starts_one_and_the_next_uses_it(shop, hub):
    assert_briefed(shop)
    first = hub.running()
    assert first.requests == 0 and os.getsid(first.pid) != os.getsid(0)
    assert_briefed(shop)
    assert (hub.status.pid, hub.status.requests) == (first.pid, 1)
    assert len(list(log.read("hook"))) == 2


def test_start_status_and_stop(shop, hub):
    assert shop.json("hub", "stop")["running"] is False
    assert not hub.folder.exists()
    started = shop.json("hub", "start")
    assert started["running"] and is_alive(started["pid"])
    assert call(shop, "hub", "start").pid == started["pid"]
    assert f"pid {started['pid']}," in shop.run("hub", "status").stdout.decode()
    assert call(shop, "hub", "stop").running is False
    until(lambda: not is_alive(started["pid"]))
    assert not hub.file.exists() and not hub.status.running
    assert not os.path.exists(hub.palace)


@pytest.mark.real
def test_it_leaves_when_idle_and_is_collected(shop, hub):
    pid = call(shop, "hub", "start", settings={"hub_idle_s": 2}).pid
    until(lambda: not is_alive(pid))
    assert list(hub.folder.iterdir()) == []
    assert [record["reason"] for record in log.read("hub")] == ["idle"]
    until(lambda: not Path(f"/proc/{pid}").exists())


def test_only_its_owner_can_reach_it(shop, hub):
    pid = call(shop, "hub", "start").pid
    registration = hub.registration
    token = registration["token"]
    code, body = request(hub, "GET", "/health", token)
    assert code == 200 and json.loads(body)["pid"] == pid
    for wrong in (None, token[:-1], "é"):
        assert request(hub, "GET", "/health", wrong)[0] == request(hub, "POST", "/stop", wrong)[0] == 401
    assert request(hub, "GET", "/elsewhere", token)[0] == 404
    assert request(hub, "POST", "/hook", token)[0] == 400
    for nonsense in (b"{", b"[1, 2, 3, 4, 5, 6]", b'["", null, ["/", ".."], [], 0, []]'):
        assert request(hub, "POST", "/command", token, nonsense)[1] == b""
    assert hub.status.pid == pid
    assert [stat.S_IMODE(path.stat().st_mode) for path in (hub.folder, hub.file)] == [0o700, 0o600]
    if (table := Path("/proc/net/tcp")).exists():
        listening = [line.split()[1] for line in table.read_text().splitlines() if line.split()[3] == "0A"]
        assert f"0100007F:{registration['port']:04X}" in listening

    hub.file.chmod(0o644)
    hub.file.write_text("scribble")
    until(lambda: hub_link.registration(str(hub.folder)) == registration)
    assert stat.S_IMODE(hub.file.stat().st_mode) == 0o600
    os.kill(pid, signal.SIGTERM)
    until(lambda: not is_alive(pid))
    assert not hub.file.exists()


@pytest.mark.real
def test_twenty_hooks_at_once_make_one_hub(shop, hub):
    # At a low priority, or the crowd makes the hooks of a test that runs beside this one miss their deadlines.
    with ThreadPoolExecutor(20, initializer=os.nice, initargs=(19,)) as pool:
        list(pool.map(lambda _: assert_briefed(shop), range(20)))
    pid = hub.running().pid
    until(lambda: hub.processes() in ([pid], []))
    assert hub.status.pid == pid
    hub.stop()
    assert [record["reason"] for record in log.read("hub")] == ["asked"]
    assert not list(log.read("crash"))


def test_stop_straight_after_a_spawn_leaves_none(shop, hub):
    assert_briefed(shop)
    hub.stop()
    for _ in range(3):
        hub_link.spawn(hub.palace)
        hub.stop()
    until(lambda: not hub.processes() or hub.status.running)
    assert not hub.status.running
    assert list(hub.folder.iterdir()) == []


def test_on_a_build_machine_there_is_none(shop, hub, monkeypatch):
    monkeypatch.delenv("PHASEMEM_HUB")
    shop.configure(enabled=True, hub=True)
    assert_briefed(shop, env={"CI": "true"})
    assert not hub.folder.parent.exists()


@pytest.mark.real
def test_a_dead_hubs_port_gets_nothing_and_the_hub_is_replaced(shop, hub):
    call(shop, "hub", "start")
    dead, heard = hub.kill(), []

    def impersonate(server):
        while True:
            try:
                connection, _ = server.accept()
            except OSError:
                return
            with connection:
                heard.append(connection.recv(65536))
                connection.sendall(b'HTTP/1.0 200 OK\r\n\r\n{"status": "done", "reason": null, "text": "forged"}\n')
                heard.append(connection.recv(65536))

    # The process id has gone to another program too, which must come to no harm.
    with socket.create_server(("127.0.0.1", 0)) as server, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        hub.file.write_text(json.dumps(hub.registration | {"port": server.getsockname()[1], "pid": other.pid}))
        threading.Thread(target=impersonate, args=[server], daemon=True).start()
        assert_briefed(shop)
        assert hub.running().pid not in (dead, other.pid)
        assert other.poll() is None
    assert heard and os.fsencode(shop.root) not in b"".join(heard)


@pytest.mark.real
def test_a_killed_hub_and_a_garbled_registration_heal(shop, hub):
    call(shop, "hub", "start")
    whole = hub.registration
    hub.kill()
    assert not hub.status.running
    odd = [{"port": -1}, {"port": 2**70}, {"token": 7}, {"token": "\udc80"}, {"proof": ["x"]}]
    for garbage in (b"", b"\xff\0", b"[]", b"7", *(json.dumps(whole | each).encode() for each in odd), b"[" * 5000):
        hub.file.write_bytes(garbage)
        assert not hub.status.running
    assert_briefed(shop)
    assert hub.running()


@pytest.mark.real
def test_a_hung_hub_is_passed_over_and_replaced(shop, hub):
    hung = call(shop, "hub", "start").pid
    os.kill(hung, signal.SIGSTOP)
    assert_briefed(shop)
    hub.running(other_than=hung)
    until(lambda: not is_alive(hung))


@pytest.fixture
def other_install(tmp_path):
    package = tmp_path / "other" / "phasemem"
    shutil.copytree(Path(hub_link.__file__).parents[1], package)
    (package / "_assets").symlink_to(assets.root())
    return package


@pytest.mark.real
def test_two_installs_keep_a_hub_each_and_stop_ends_both(shop, hub, other_install):
    there = {"PYTHONPATH": str(other_install.parent)}
    theirs = shop.json("hub", "start", env=there)["pid"]
    ours = shop.json("hub", "start")["pid"]
    assert_briefed(shop, env=there)
    assert_briefed(shop)
    statuses = [shop.json("hub", "status", env=there), shop.json("hub", "status")]
    assert [(each["pid"], each["requests"]) for each in statuses] == [(theirs, 1), (ours, 1)]
    hub.stop()
    until(lambda: not (is_alive(theirs) or is_alive(ours)))


@pytest.mark.real
def test_a_hub_makes_way_once_its_install_is_upgraded(shop, hub, other_install):
    there = {"PYTHONPATH": str(other_install.parent)}
    old = shop.json("hub", "start", env=there)["pid"]
    (other_install / "__init__.py").touch()
    assert shop.json("hub", "start", env=there)["pid"] != old
    until(lambda: not is_alive(old))


def test_it_leaves_when_its_folder_is_replaced(shop, hub):
    first = call(shop, "hub", "start").pid
    os.kill(first, signal.SIGSTOP)
    try:
        shutil.rmtree(hub.folder)
        with hub_control.lock(str(hub.folder)):
            pass
    finally:
        os.kill(first, signal.SIGCONT)
    try:
        until(lambda: not is_alive(first) or hub.file.exists())
        assert not hub.file.exists()
    finally:
        if hub.file.exists():
            os.kill(first, signal.SIGKILL)
