"""Reads a request's fields, from a JSON body or a query string, and checks them."""

import codecs
import inspect
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import orjson

from ngramfast.web.api import MAX_K

DIGITS = re.compile(r"[0-9]{1,9}")
# JSON with no array, and few commas outside its strings.
FLAT = re.compile(rb'(?:[^"\[,]*+(?:"(?:[^"\\]++|\\.)*+"|,)){0,64}+[^"\[,]*+')
MANY_COMMAS = 100_000


class Fields:
    """The fields that a function takes: each annotated `str`, or else a number of results."""

    def __init__(self, function: Callable[..., object]) -> None:
        parameters = inspect.signature(function).parameters.values()
        self.kinds = {it.name: str if it.annotation is str else int for it in parameters}
        self.required = [it.name for it in parameters if it.default is it.empty]

    def from_body(self, body: bytes, /) -> dict[str, Any]:
        # Building millions of values only to refuse them would hold up every other request.
        if len(body) > MANY_COMMAS and body.count(b",") > MANY_COMMAS and not FLAT.fullmatch(body):
            raise ValueError(f"the body must be a JSON object of a few fields; {self.listing()}")
        try:
            # This also refuses lone surrogates, and nesting that would overflow the stack.
            fields = orjson.loads(body.removeprefix(codecs.BOM_UTF8))
        except orjson.JSONDecodeError as error:
            raise ValueError(f"the body is not valid JSON in UTF-8: {error}") from None
        if type(fields) is not dict:
            raise ValueError(f"the body must be a JSON object; {self.listing()}")
        return self.checked(fields)

    def from_query(self, query: bytes, /) -> dict[str, Any]:
        try:
            pairs = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
        except UnicodeDecodeError:
            raise ValueError("the query is not valid UTF-8") from None
        fields: dict[str, Any] = dict(pairs)
        for name, value in fields.items():
            if self.kinds.get(name) is int and DIGITS.fullmatch(value):
                fields[name] = int(value)
        return self.checked(fields)

    def checked(self, fields: dict[str, Any]) -> dict[str, Any]:
        for name, value in fields.items():
            kind = self.kinds.get(name)
            if kind is str:
                if type(value) is not str:
                    raise ValueError(f'"{name}" must be a string')
            elif kind is None:
                raise ValueError(f'unknown field "{name[:40]}"; {self.listing()}')
            elif value is not None and not (type(value) is int and 1 <= value <= MAX_K):
                raise ValueError(f'"{name}" must be a whole number from 1 to {MAX_K}')
        for name in self.required:
            if name not in fields:
                raise ValueError(f'"{name}" is missing; {self.listing()}')
        return fields

    def listing(self) -> str:
        return f"the fields are {', '.join(self.kinds)}" if self.kinds else "there are no fields"
