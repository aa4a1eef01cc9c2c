"""The rows of the exported table of passages."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection

from webmine.store.packing import unpack_outline
from webmine.store.pages import whole_outline
from webmine.text.blocks import divide
from webmine.text.markdown import to_markdown
from webmine.text.outline import blocks_of
from webmine.text.passages import cut_passages


def passage_rows(connection: Connection, collection: str, page: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """`page` has the stored url, title, text and outline."""
    url, outline = page["url"], unpack_outline(page["outline"])
    passages = cut_passages(page["text"], outline)
    blocks = blocks_of(page["text"], whole_outline(connection, collection, url, outline))
    parts = divide(blocks, [passage.start for passage in passages])[1:]
    for passage, part in zip(passages, parts, strict=True):
        own = {name: getattr(passage, name) for name in ("position", "heading", "anchor", "text")}
        yield page | own | {"markdown": to_markdown(part, url), "passage_url": passage.url_in(url)}
