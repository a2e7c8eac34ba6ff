"""Refuses a request by its headers alone, before anything is read or worked out.

Any page in the user's browser can send requests to a local server, and by pointing its own name at
127.0.0.1 it could read the answers too. Such requests carry that page's name as Origin or as Host.
"""

import functools
import ipaddress
import re
from collections.abc import Iterable

from starlette.types import ASGIApp, Receive, Scope, Send

from ngramfast.web.api import MAX_BODY_BYTES
from ngramfast.web.endpoint import TOO_LARGE, error_body, reply

LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Among the allowed hosts, these stand for every address. Only a name can be pointed elsewhere.
ANY_ADDRESS = {"0.0.0.0", "::"}
AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d*)?", re.ASCII)
WRONG_HOST = "this server does not answer to that Host; to allow it, restart with --allow-host NAME"
WRONG_ORIGIN = "pages of other sites may not use this server"


def host_name(authority: str) -> str:
    """The name or address in `name:port`, or "" if it has another form."""
    match = AUTHORITY.fullmatch(authority.lower())
    return match[1] or match[2] if match else ""


def is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Guard:
    """Passes on to `app` the requests that name loopback or one of `hosts`."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self.app = app
        self.hosts = set(LOOPBACK)
        for host in hosts:
            name = host.lower() if is_address(host) else host_name(host)
            if not name:
                raise ValueError(f"{host!r} is not a host; give a name such as example.org")
            self.hosts.add(name)
        self.refusal = functools.lru_cache(64)(self.judge)

    def judge(self, host: bytes, origin: bytes | None) -> tuple[int, str] | None:
        name = host_name(host.decode("latin-1"))
        if name not in self.hosts and not (self.hosts & ANY_ADDRESS and is_address(name)):
            return 400, WRONG_HOST
        page = host if origin is None else origin.partition(b"://")[2]
        if page != host and host_name(page.decode("latin-1")) not in self.hosts:
            return 403, WRONG_ORIGIN
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = dict(scope["headers"])
            refusal = self.refusal(headers.get(b"host", b""), headers.get(b"origin"))
            length = headers.get(b"content-length", b"")
            if not refusal and length.isdigit() and float(length) > MAX_BODY_BYTES:
                refusal = 413, TOO_LARGE
            if refusal:
                return await reply(send, refusal[0], error_body(refusal[1]))
        return await self.app(scope, receive, send)
