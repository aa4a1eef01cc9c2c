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


def pack(parts: Sequence[Segment] | Sequence[Record] | Sequence[Landmark]) -> bytes | None:
    if not parts:
        return None
    try:
        return compress(orjson.dumps(parts, default=tuple))  # several times as fast as json
    except TypeError:  # it refuses half of a surrogate pair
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


def _unpack(packed: bytes | None) -> list[Any]:
    return json.loads(decompress(packed)) if packed else []
