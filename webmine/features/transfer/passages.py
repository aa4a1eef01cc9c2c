"""The rows of the exported table of passages."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webmine.outcomes import NotRead
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.passage_markdown import markdown_from_source, markdown_from_text
from webmine.pages.metadata.head import read_head, resolve
from webmine.pages.reading import FileType, decode, kind_of
from webmine.store.packing import unpack_outline
from webmine.store.prepared import Source
from webmine.text.passages import Passage, cut_passages


def passage_rows(page: dict[str, Any], source: Source | None) -> Iterator[dict[str, Any]]:
    """`page` has the stored url, title, text and outline."""
    outline = unpack_outline(page["outline"])
    passages = cut_passages(page["text"], outline)
    markdowns = _markdown(passages, page["url"], source, bool(outline))
    for passage, markdown in zip(passages, markdowns, strict=True):
        own = {name: getattr(passage, name) for name in ("position", "heading", "anchor", "text")}
        yield page | own | {"markdown": markdown, "passage_url": passage.url_in(page["url"])}


def _markdown(passages: list[Passage], url: str, source: Source | None, has_outline: bool) -> list[str]:
    with suppress(NotRead):
        if source and kind_of(body := source.body, source.content_type) is FileType.HTML:
            dom = parse_html(decode(body, source.content_type))
            return markdown_from_source(passages, dom, resolve(url, read_head(dom).base) or url)
    # Plain text and imported rows are taken to be Markdown already, as `extract --markdown` takes them.
    return [markdown_from_text(passage) if has_outline else passage.text for passage in passages]
