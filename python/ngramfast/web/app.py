"""The routes: the API, and the page's files."""

from collections.abc import Awaitable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ngramfast import Detector, WordModel
from ngramfast.web.api import Api
from ngramfast.web.endpoint import Endpoint, error_body
from ngramfast.web.guard import Guard

# Heavy requests wait for one of these threads, which bounds the memory that they work in.
THREADS = 4
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
PAGE_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def create_app(
    model: WordModel | None = None,
    detector: Detector | None = None,
    *,
    allowed_hosts: Iterable[str] = (),
) -> ASGIApp:
    """The page and the API as an ASGI application, by default with the bundled models.

    It answers requests for localhost, and for the names and addresses in `allowed_hosts`.
    """
    api = Api(model or WordModel.english(), detector or Detector())
    threads = ThreadPoolExecutor(THREADS)
    routes = [
        Route(
            f"/api/{method.__name__}",
            Endpoint(method, threads, heavy=method == api.guess),
            methods=["GET", "POST"],
        )
        for method in (api.predict, api.suggest, api.detect, api.guess, api.info)
    ]
    app = Starlette(routes=[*routes, *files()], exception_handlers={HTTPException: no_route})
    direct = {(method, it.path): it.app for it in routes for method in it.methods or ()}

    def dispatch(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        # Starlette's middleware and router take longer than the prediction itself.
        return direct.get((scope.get("method", ""), scope.get("path", "")), app)(
            scope, receive, send
        )

    return Guard(dispatch, allowed_hosts)


def files() -> Iterable[Route]:
    """A route for each file of the page. They are read now, so no request reaches the disk."""
    for path in sorted(Path(__file__).with_name("static").iterdir()):
        if media_type := MEDIA_TYPES.get(path.suffix):
            response = Response(path.read_bytes(), headers=PAGE_HEADERS, media_type=media_type)
            yield Route("/" + path.name.removesuffix("index.html"), response, methods=["GET"])


async def no_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = (
        f"this address takes only {error.headers['Allow']}"
        if error.headers
        else "nothing is here; the API has /api/predict, suggest, detect, guess and info"
    )
    return Response(error_body(message), error.status_code, error.headers, "application/json")
