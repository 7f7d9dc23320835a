"""A model's download, from a server on loopback that can hold a file back half-way."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock
from gsd_kit import processes_of
from hub_kit import until
from palace_kit import call

from phasemem.embedding import model_files
from phasemem.errors import ModelUnavailable

NAME = "shop/mini"
FILES = {"model.onnx": os.urandom(4096), "tokenizer.json": b"{}"}
HALF = 2048


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        self.send_response(200 if name in self.server.files else 404)
        self.send_header("Content-Length", str(len(self.server.files.get(name, b""))))
        self.send_header("ETag", f'"{name.encode().hex()}"')
        self.send_header("X-Repo-Commit", "1" * 40)
        self.end_headers()
        return name

    def do_GET(self):
        name = self.do_HEAD()
        if name not in self.server.files:
            return
        self.server.fetched.append(name)
        self.wfile.write(self.server.files[name][:HALF])
        self.server.goes_on.wait(120)
        self.wfile.write(self.server.files[name][HALF:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(home, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.files = FILES
        made.fetched = []
        made.goes_on = threading.Event()
        threading.Thread(target=made.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{made.server_port}")
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "120")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield made
        made.goes_on.set()
        until(lambda: not processes_of(home))
        made.shutdown()


def partial_files():
    return list(model_files.cache_folder().rglob("*.incomplete"))


def test_sync_downloads_the_model_on_first_use(project, model, server, home, monkeypatch):
    # The server hands out this machine's copy of the real model, so that no test run fetches it anew.
    server.files = {
        model_files.WEIGHTS[0]: Path(model.weights).read_bytes(),
        "tokenizer.json": Path(model.tokenizer).read_bytes(),
    }
    server.goes_on.set()
    monkeypatch.delenv("HF_HUB_CACHE")
    project.phase("01-a", "Refunds take a fortnight")
    assert call(project, "sync").embedded == 2
    assert server.fetched == list(server.files)
    assert list(home.rglob("*.onnx"))


def test_it_goes_on_after_the_command_has_ended(server, home):
    script = f"from phasemem.embedding import model_files; model_files.download({NAME!r}, 0.01)"
    command = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=90)
    assert "still downloading" in command.stderr
    until(partial_files)
    with pytest.raises(ModelUnavailable, match="still downloading"):
        model_files.download(NAME, 0.01)
    assert len(processes_of(home)) == 1

    server.goes_on.set()
    files = until(lambda: model_files.locate(NAME))
    assert Path(files.weights).read_bytes() == FILES["model.onnx"]
    assert server.fetched == ["model.onnx", "tokenizer.json"]
    assert partial_files() == []


def test_what_a_killed_download_left_goes_and_another_programs_stays(server):
    blobs = model_files.cache_folder() / "models--shop--mini" / "blobs"
    blobs.mkdir(parents=True)
    for name in ("dead.1a2b.incomplete", "live.3c4d.incomplete"):
        (blobs / name).write_bytes(b"half")
    server.goes_on.set()
    with FileLock(model_files.fetch_lock(NAME).with_name("live.lock")):
        model_files.download(NAME, 90)
    assert [path.name for path in partial_files()] == ["live.3c4d.incomplete"]


def test_on_a_build_machine_it_ends_with_the_wait(server, home, monkeypatch):
    monkeypatch.setenv("CI", "true")

    class HalfWay:
        """A wait that is over once the server has held the file back."""

        @property
        def left_s(self):
            until(partial_files)
            return 0.01

    monkeypatch.setattr(model_files, "Deadline", lambda _: HalfWay())
    with pytest.raises(ModelUnavailable, match="took too long"):
        model_files.download(NAME, 1)
    assert processes_of(home) == []
    assert partial_files() == []


def test_a_model_with_no_weights_that_run_here_is_not_fetched(server):
    with pytest.raises(ModelUnavailable, match="no safetensors file"):
        model_files.download(NAME, 90, [model_files.SAFETENSORS])
    assert server.fetched == []


@pytest.mark.parametrize("first_word", ["A", "An", "Some", "Another"])
def test_a_long_cause_of_failure_is_cut_after_a_whole_word(monkeypatch, first_word):
    cause = f"{first_word} failure: " + "unreachable " * 30
    monkeypatch.setattr(model_files, "_run_fetch", lambda *_: cause)
    with pytest.raises(ModelUnavailable, match=r" unreachable\.\.\.\); run phasemem sync when online$"):
        model_files.download(NAME, 1)


def test_a_cause_of_one_long_word_still_shows_its_start(monkeypatch):
    monkeypatch.setattr(model_files, "_run_fetch", lambda *_: "/folder" * 40)
    with pytest.raises(ModelUnavailable, match=r"\(/folder/folder.{0,110}\.\.\.\)"):
        model_files.download(NAME, 1)
