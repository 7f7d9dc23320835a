"""Running `phasemem ui`, and speaking to it as its page does."""

import contextlib
import http.client
import json
import signal
import subprocess
import threading
from urllib.parse import urlencode, urlsplit

from kit import PROGRAM

from phasemem.palace.served import ServedPalace
from phasemem.viewer import Viewer


@contextlib.contextmanager
def viewer(root, *arguments):
    """The page's address. The command is ended with Ctrl-C."""
    # A test run that was started in the background ignores Ctrl-C, and a child would too.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*PROGRAM, "ui", "--json", *arguments], cwd=root, stdout=subprocess.PIPE)
    signal.signal(signal.SIGINT, before)
    with process:
        try:
            yield json.loads(process.stdout.readline())["url"]
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 0
        finally:
            process.kill()


@contextlib.contextmanager
def served(root, **settings):
    """The same server in a thread of this process, which starts far sooner."""
    with ServedPalace.at(root, **settings) as palace:
        palace.caught_up()
    with Viewer(palace, port=0) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()


def fetch(url, route="", method="GET", path=None, body=None, headers=None):
    """The status, the body and the headers."""
    address = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(address.hostname, address.port)) as connection:
        connection.request(method, path or address.path + route, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def get(url, route, **asked):
    status, body, _ = fetch(url, f"api/{route}?{urlencode(asked)}")
    assert status == 200, body
    return json.loads(body)


def own_headers(url):
    return {"Origin": f"http://{urlsplit(url).netloc}", "Content-Type": "application/json"}


def post(url, route, **fields):
    """The status and the answer."""
    status, body, _ = fetch(url, f"api/{route}", "POST", body=json.dumps(fields), headers=own_headers(url))
    return status, json.loads(body)
