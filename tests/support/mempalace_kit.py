"""A real MemPalace in a test's home folder, and a client of it that shares no code with phasemem's."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import provide

NEWEST = provide.MEMPALACE_VERSIONS[-1]


def until(condition, what):
    ends = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < ends, f"never happened: {what}"
        time.sleep(0.02)
    return result


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


class Tools:
    def __init__(self, send):
        self._send = send

    def __call__(self, tool, **arguments):
        params = {"name": f"mempalace_{tool}", "arguments": arguments}
        reply = json.loads(
            self._send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
        )
        assert "result" in reply, reply
        value = json.loads(reply["result"]["content"][-1]["text"])
        assert "error" not in value, value
        return value

    def add(self, content, room="notes", wing="shop", **more):
        return self("add_drawer", wing=wing, room=room, content=content, **more)

    def drawers(self, wing="shop"):
        """The room and the whole text of each, sorted."""
        listed = []
        while page := self("list_drawers", wing=wing, limit=100, offset=len(listed))["drawers"]:
            listed += page
        return sorted((each["room"], self("get_drawer", drawer_id=each["drawer_id"])["content"]) for each in listed)

    def facts(self):
        """Subject, predicate, object and end of each, sorted."""
        found = self("kg_timeline")["timeline"]
        assert len(found) < 100
        return sorted((f["subject"], f["predicate"], f["object"], f["valid_to"] or "") for f in found)


class Official:
    """Sets phasemem up to use it, through a Python that notes each start and then becomes MemPalace's own."""

    def __init__(self, home, monkeypatch, version=NEWEST):
        self.bin, self.palace, self._log = provide.mempalace(version), home / "official" / "palace", home / "starts"
        self._log.touch()
        self.python = script(home / "noting-python", f'echo "$$ $*" >> "{self._log}"\nexec "{self.bin}/python" "$@"')
        ours = {"PHASEMEM_MEMPALACE_PALACE": self.palace, "MEMPALACE_PYTHON": self.python, "PHASEMEM_DEADLINE_S": 100}
        for name, value in (provide.mempalace_home(home) | ours).items():
            monkeypatch.setenv(name, str(value))

    def starts(self):
        """The command line of each process that phasemem has started, by its id."""
        return {int(line.split()[0]): line for line in self._log.read_text().splitlines()}

    def running(self):
        return list(filter(is_running, self.starts()))

    def mine(self, folder):
        command = [self.bin / "mempalace", "--palace", self.palace, "mine", folder, "--wing", "shop"]
        subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=120)

    @contextmanager
    def stdio(self):
        """Its tools. After a write, this holds its lock."""
        command, pipe = [self.bin / "mempalace-mcp", "--palace", self.palace], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as server:

            def send(message):
                print(message, file=server.stdin, flush=True)
                return server.stdout.readline()

            yield Tools(send)

    @contextmanager
    def hub(self):
        """Its tools, with `mempalace serve` running. It is killed at the end, which leaves a stale registry entry."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [self.bin / "mempalace", "serve", "--palace", self.palace, "--host", "127.0.0.1", "--port", str(port)]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(route, message=None):
            headers = {"Content-Type": "application/json"}
            request = urllib.request.Request(f"http://127.0.0.1:{port}{route}", message and message.encode(), headers)
            with direct.open(request, timeout=120) as response:
                return response.read()

        def is_up():
            assert server.poll() is None
            with suppress(OSError):
                return self.registry() and ask("/healthz")

        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=os.sep) as server:
            try:
                until(is_up, "its hub came up")
                yield Tools(lambda message: ask("/mcp", message))
            finally:
                server.kill()

    def registry(self):
        return list(self._log.parent.glob(".mempalace/server/*/serverinfo.json"))
