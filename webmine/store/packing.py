"""How sources, segments, records and outlines are kept: Zstandard, over JSON for all but sources."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import orjson

from webmine.pages.document import Image, Link, Record, Segment, as_dict
from webmine.text.outline import Landmark

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def compress(data: bytes) -> bytes:
    return zstd.compress(data, 1)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)


def pack(parts: Sequence[Segment | Record | Landmark], listed: Sequence[Any] = ()) -> bytes | None:
    """What a page has `listed` follows its records as a second line. Without it, its source is parsed."""
    if not parts:
        return None
    try:
        return compress(b"\n".join(orjson.dumps(one, default=tuple) for one in (parts, listed) if one))
    except TypeError:  # orjson is several times as fast as json, but refuses half of a surrogate pair
        return compress(json.dumps(parts, default=as_dict).encode())


def unpack_segments(packed: bytes | None) -> list[Segment]:
    return [
        Segment(
            row["text"],
            row["is_content"],
            row["path"],
            [Link(**link) for link in row["links"]],
            [Image(**image) for image in row["images"]],
        )
        for row in _unpack(packed)
    ]


def unpack_records(packed: bytes | None) -> list[Record]:
    return [Record(**row) for row in _unpack(packed)]


def unpack_outline(packed: bytes | None) -> list[Landmark]:
    return [Landmark(*row) for row in _unpack(packed)]


def unpack_listed(packed: bytes | None) -> list[Any]:
    return _unpack(packed, line=1)


def _unpack(packed: bytes | None, line: int = 0) -> list[Any]:
    lines = decompress(packed).split(b"\n") if packed else []
    return json.loads(lines[line]) if line < len(lines) else []
