"""One API method over HTTP.

This is plain ASGI because a prediction takes less time than making a `Request` and a `Response`.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor

import orjson
from starlette.types import Receive, Scope, Send

from ngramfast.web.api import MAX_BODY_BYTES, Answer
from ngramfast.web.fields import Fields

# A request up to this size is answered sooner than a thread could be woken for it.
LIGHT_BYTES = 4096
TOO_LARGE = f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB; send less text"


def error_body(message: str) -> bytes:
    return orjson.dumps({"error": message})


async def reply(send: Send, status: int, body: bytes) -> None:
    """Send a body that is already JSON."""
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


class Endpoint:
    """Answers with `method`: at once if that is quick, and otherwise on one of `threads`."""

    def __init__(
        self, method: Callable[..., Answer], threads: Executor, *, heavy: bool = False
    ) -> None:
        self.method = method
        self.fields = Fields(method)
        self.threads = threads
        self.heavy = heavy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "POST":
            read, parts, size, more = self.fields.from_body, [], 0, True
            while more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                parts.append(message.get("body", b""))
                size, more = size + len(parts[-1]), message.get("more_body", False)
                if size > MAX_BODY_BYTES:
                    return await reply(send, 413, error_body(TOO_LARGE))
            request = b"".join(parts)
        else:
            read, request = self.fields.from_query, scope["query_string"]
        if self.heavy or len(request) > LIGHT_BYTES:
            answer = await asyncio.wrap_future(self.threads.submit(self.answer, read, request))
        else:
            answer = self.answer(read, request)
        return await reply(send, *answer)

    def answer(self, read: Callable[[bytes], Answer], request: bytes) -> tuple[int, bytes]:
        try:
            return 200, orjson.dumps(self.method(**read(request)))
        except ValueError as error:
            return 400, error_body(str(error)[:300])
