"""Results go to standard output, as tab-separated lines or JSON Lines; notes to standard error."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence


def note(message: str) -> None:
    """Write one line to standard error."""
    print(f"ngramfast: {message}", file=sys.stderr)


def write_json(records: Iterable[Mapping[str, object]]) -> None:
    """Write each record as one line of JSON."""
    import json

    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    for record in records:
        # JSON allows these raw, but many readers of lines would break the line at them.
        line = encode(record).replace("\x85", "\\u0085")
        print(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029"))


def write_rows(fields: Sequence[str], rows: Iterable[Iterable[object]], as_json: bool) -> None:
    """Write one result a line."""
    if as_json:
        write_json(dict(zip(fields, row, strict=True)) for row in rows)
    else:
        line = "\t".join(["{}"] * len(fields)) + "\n"
        sys.stdout.writelines(line.format(*row) for row in rows)


def write_facts(facts: Mapping[str, object], as_json: bool) -> None:
    """Write named values: one a line, or all as one JSON object."""
    if as_json:
        write_json([facts])
        return
    for name, value in facts.items():
        print(name, ",".join(map(str, value)) if isinstance(value, list) else value, sep="\t")
