"""Servers that the tests start on loopback, and a client of them."""

import http.client
import json
import re
import signal
import subprocess
import threading
from contextlib import closing, contextmanager

import uvicorn

from ngramfast.web.server import listen

from .conftest import COMMAND


class Client:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}/"

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=20))

    def send(self, method, path, body=None, **headers):
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def ask(self, name, **fields):
        status, _, body = self.send("POST", f"/api/{name}", json.dumps(fields))
        assert status == 200, body
        return json.loads(body)

    def refusal(self, expected, *request, **headers):
        status, headers, body = self.send(*request, **headers)
        assert (status, headers["content-type"]) == (expected, "application/json")
        return json.loads(body)["error"]


@contextmanager
def serving(*arguments):
    """Run `ngramfast serve`, and check that Ctrl-C ends it and that it has logged no error."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    # A shell makes its background jobs ignore Ctrl-C, and their children would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, previous)
        try:
            line = process.stderr.readline()
            found = re.search(r"http://127\.0\.0\.1:(\d+)/", line)
            assert found, line
            yield Client(int(found[1]))
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 130
            assert process.stderr.read() == "ngramfast: interrupted\n"
        finally:
            process.kill()


@contextmanager
def embedded(app):
    """Serve an application from a thread, as a user's own program would."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        client = Client(listener.getsockname()[1])
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
