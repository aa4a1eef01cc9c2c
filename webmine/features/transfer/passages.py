"""The rows of the exported table of passages."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from sqlalchemy import Connection

from webmine.store.packing import unpack_outline
from webmine.store.pages import whole_outline
from webmine.text.blocks import Block, divide
from webmine.text.markdown import to_markdown
from webmine.text.outline import Landmark, blocks_of
from webmine.text.passages import Passage, cut_passages

StoredPage = Mapping[Any, Any]  # url, title, text and outline
_OWN_COLUMNS = ("position", "heading", "anchor", "text")


def passage_rows(connection: Connection, collection: str, page: StoredPage) -> Iterator[dict[str, Any]]:
    url, outline = page["url"], unpack_outline(page["outline"])
    passages = cut_passages(page["text"], outline)
    parts = _parts(page["text"], whole_outline(connection, collection, url, outline), passages)
    for passage_id, passage, part in zip(_ids(url, passages), passages, parts, strict=True):
        own = {name: getattr(passage, name) for name in _OWN_COLUMNS} | {"id": str(passage_id)}
        own |= {"speaker": passage.speaker or None, "paragraph": passage.paragraph or None}
        yield {**page, **own, "markdown": to_markdown(part, url), "passage_url": passage.url_in(url)}


def passage_checksums(page: StoredPage) -> dict[UUID, int]:
    """By each passage's id, a number that changes with anything else in its row. Cheaper than the rows."""
    outline = unpack_outline(page["outline"])
    passages = cut_passages(page["text"], outline)
    rows = (
        [page["title"], *(getattr(passage, name) for name in (*_OWN_COLUMNS, "speaker", "paragraph")), part]
        for passage, part in zip(passages, _parts(page["text"], outline, passages), strict=True)
    )
    checksums = (zlib.crc32(ascii(row).encode()) for row in rows)
    return dict(zip(_ids(page["url"], passages), checksums, strict=True))


def _ids(url: str, passages: Sequence[Passage]) -> Iterator[UUID]:
    """Made of the address and the words. Equal passages of one page are numbered."""
    seen: Counter[str] = Counter()
    for passage in passages:
        seen[words := " ".join(passage.text.split())] += 1
        yield uuid5(NAMESPACE_URL, f"{url}\n{seen[words]}\n{words}")


def _parts(text: str, outline: Sequence[Landmark], passages: Sequence[Passage]) -> list[list[Block]]:
    return divide(blocks_of(text, outline), [passage.start for passage in passages])[1:]
