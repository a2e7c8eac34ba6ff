"""Runs an application under Uvicorn, on a socket that is opened first so that failure is clear."""

import errno
import logging
import os
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

HOST = "127.0.0.1"
PORT = 8000


class Server(uvicorn.Server):
    """Says when it is ready, and lets no client hold up its end."""

    ready: Callable[[], object]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)
        if self.force_exit:
            # A second Ctrl-C cancels the requests at work, and each would be logged as a crash.
            logging.getLogger("uvicorn.error").disabled = True


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise ValueError(f"no address is known for {host!r}; check --host") from None
    except OSError as error:
        number = error.errno or 0
        problem = {
            errno.EADDRINUSE: f"port {port} is already in use; choose another with --port",
            errno.EACCES: f"port {port} needs privileges; choose a higher one with --port",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this machine; check --host",
        }.get(number, f"cannot listen on {host}, port {port}: {os.strerror(number)}")
        raise OSError(number, problem) from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    app: ASGIApp, host: str = HOST, port: int = PORT, *, ready: Callable[[str], object] = print
) -> None:
    """Serve `app` until interrupted. `ready` is called with its URL; port 0 takes a free one."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    with listen(host, port) as listener:
        name = {"0.0.0.0": HOST, "::": "::1"}.get(host, host)
        url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        server = Server(config)
        server.ready = lambda: ready(url)
        server.run([listener])
