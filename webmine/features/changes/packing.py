"""How edits, and pages that wait to be compared, are kept. Worker processes need no SQLAlchemy for this."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from webmine.store.packing import compress, decompress
from webmine.store.prepared import Source
from webmine.text.differences.edits import Edit


class Wording(NamedTuple):
    """A page at one time."""

    title: str
    text: str
    source: Source | None
    fields: dict[str, Any] | None = None  # the second format did not keep them


def pack_edits(edits: Sequence[Edit]) -> bytes:
    return compress(json.dumps(edits, ensure_ascii=False).encode())


def unpack_edits(packed: bytes) -> list[Edit]:
    return [Edit(*values) for values in json.loads(decompress(packed))]


def pack_wording(wording: Wording) -> bytes:
    """The length of a compressed head, the head, and the source's body, which is compressed already."""
    title, text, source, fields = wording
    head = compress(
        json.dumps([title, text, source and [source.content_type, source.reading], fields]).encode()
    )
    return len(head).to_bytes(4) + head + (source.packed_body if source else b"")


def unpack_wording(packed: bytes) -> Wording:
    end = 4 + int.from_bytes(packed[:4])
    title, text, source, *fields = json.loads(decompress(packed[4:end]))
    return Wording(title, text, source and Source(source[0], packed[end:], source[1]), *fields)
