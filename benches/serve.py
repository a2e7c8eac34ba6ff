"""The API's `predict` beside an empty Starlette route, under the same server, loaded by wrk.

Uvicorn uses httptools and uvloop where they are installed, so the heading says what ran.
"""

import importlib.util
import json
import multiprocessing
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

import ngramfast as nf
from benches.harness import Report, agree
from benches.prediction import queries
from ngramfast.web import create_app, serve

TARGET = 0.7
ROUNDS = 7
SECONDS = 2
TEXTS = 5000
PATH = "/api/predict"
# Sends the requests in turn: each line of the file is a query string or a body.
SCRIPT = """
local requests, at = {}, 0
function init(args)
  for line in io.lines(args[2]) do
    requests[#requests + 1] = args[1] == "GET" and wrk.format("GET", wrk.path .. "?" .. line)
      or wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"""


def empty_app() -> ASGIApp:
    async def nothing(_: Request) -> Response:
        return Response()

    return Starlette(routes=[Route(PATH, nothing, methods=["GET", "POST"])])


def run_server(make: Callable[[], ASGIApp], parent: Connection) -> None:
    serve(make(), port=0, ready=parent.send)


@contextmanager
def running(make: Callable[[], ASGIApp]) -> Iterator[str]:
    """The URL of `predict` on a server in a process of its own."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=run_server, args=(make, theirs))
    process.start()
    theirs.close()
    try:
        yield ours.recv().rstrip("/") + PATH
    finally:
        process.terminate()
        process.join()


def rate(url: str, method: str, folder: Path) -> float:
    """Requests answered a second."""
    load = ["wrk", "-t1", "-c16", f"-d{SECONDS}s", "-s", str(folder / "script.lua")]
    output = subprocess.check_output([*load, url, "--", method, folder / method], text=True)
    found = re.search(r"Requests/sec:\s*(\S+)", output)
    if not found or "Non-2xx" in output or "Socket errors" in output:
        sys.exit(f"some requests failed:\n{output}")
    return float(found[1])


def check(url: str, text: str) -> None:
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    body = json.dumps({"text": text}).encode()
    for response in (fetch(f"{url}?{urlencode({'text': text})}"), fetch(url, body)):
        with response:
            answer = [tuple(it.values()) for it in json.load(response)["predictions"]]
        agree("predictions", answer, nf.predict(text))


def main() -> None:
    if not shutil.which("wrk"):
        sys.exit("this needs wrk; on Debian, run: apt-get install wrk")
    parser = "httptools" if importlib.util.find_spec("httptools") else "h11"
    loop = "uvloop" if importlib.util.find_spec("uvloop") else "asyncio"
    print(f"Uvicorn with {parser} and {loop}; medians of {ROUNDS} rounds\n")
    report, texts = Report(), queries()[:TEXTS]
    with (
        tempfile.TemporaryDirectory() as name,
        running(create_app) as api,
        running(empty_app) as empty,
    ):
        folder = Path(name)
        (folder / "script.lua").write_text(SCRIPT)
        (folder / "GET").write_text("\n".join(urlencode({"text": text}) for text in texts))
        (folder / "POST").write_text("\n".join(json.dumps({"text": text}) for text in texts))
        for text in texts[:100]:
            check(api, text)
        for method in ("POST", "GET"):
            rounds = [[rate(url, method, folder) for url in (api, empty)] for _ in range(ROUNDS)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            report.row(
                f"`{method} {PATH}`",
                f"{ours:,.0f} requests/s",
                f"empty Starlette route {theirs:,.0f}",
                f"{ours / theirs:.0%}",
                f"{TARGET:.0%}",
                ours / theirs >= TARGET,
            )
    report.exit()


if __name__ == "__main__":
    main()
