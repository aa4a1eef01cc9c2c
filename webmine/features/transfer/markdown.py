"""A stored page as Markdown for another program, with no key in any of its addresses."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, urljoin

from sqlalchemy import Connection

from webmine.address_keys import without_keys_of
from webmine.features.transfer.passages import StoredPage
from webmine.store.packing import unpack_outline
from webmine.store.pages import whole_outline
from webmine.text.blocks import PICTURE, Block, BlockKind, Inline
from webmine.text.markdown import to_markdown
from webmine.text.names import is_word_sign
from webmine.text.outline import blocks_of

_CODE_OR_TYPED_LINK = re.compile(r"`[^`\n]*`|(?<=\]\()([^\s()<>]+)(?=[\s)])")


def titled_blocks(connection: Connection, collection: str, page: StoredPage) -> list[Block]:
    """The title heads a page that does not begin with a heading."""
    outline = whole_outline(connection, collection, page["url"], unpack_outline(page["outline"]))
    blocks = blocks_of(page["text"], outline)
    if not page["title"] or not blocks or blocks[0].kind == BlockKind.HEADING:
        return blocks
    if " ".join(blocks[0].text.split()) == page["title"] and len(blocks) > 1:
        del blocks[0]
    return [Block(BlockKind.HEADING, page["title"], level=1), blocks[0]._replace(gap="\n\n"), *blocks[1:]]


def heading_slugs(blocks: list[Block]) -> dict[str, str]:
    """By each heading's anchor on its site, the one that Markdown viewers make of its words.

    >>> heading_slugs([Block(BlockKind.HEADING, "2.1. Why?", anchor=anchor) for anchor in "AB"])
    {'21-why': '21-why', 'A': '21-why', '21-why-1': '21-why-1', 'B': '21-why-1'}
    """
    slugs: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for block in blocks:
        if block.kind == BlockKind.HEADING:
            signs = (sign for sign in block.title.lower() if is_word_sign(sign) or sign in "- ")
            plain = "".join(signs).replace(" ", "-")
            slug = f"{plain}-{seen[plain]}" if seen[plain] else plain
            seen[plain] += 1
            slugs.setdefault(slug, slug)
            slugs[block.anchor or slug] = slug
    return slugs


def page_markdown(blocks: list[Block], url: str, relink: Callable[[str], str] = str) -> str:
    """`relink` is given the whole address of each link, and gives the one to write, or "" for none."""
    addresses = [url]

    def relinked(href: str) -> str:
        with suppress(ValueError):
            addresses.append(address := urljoin(url, href))
            return without_keys_of([address], relink(address))
        return ""

    def typed(found: re.Match[str]) -> str:
        return quote(relinked(found[1]), safe=":/?#@!$&+,;=%~*") if found[1] else found[0]

    def marked(inline: Inline) -> Inline:
        href = inline.href and relinked(inline.href)
        # An imported file's pictures are not stored, so only their descriptions are.
        return inline._replace(
            href=href, style=inline.style & ~PICTURE if href.startswith("file:") else inline.style
        )

    def with_links(block: Block) -> Block:
        if block.is_markdown and block.kind != BlockKind.CODE:
            return block._replace(text=_CODE_OR_TYPED_LINK.sub(typed, block.text))
        return block._replace(inlines=tuple(map(marked, block.inlines))) if block.inlines else block

    markdown = to_markdown(list(map(with_links, blocks)))
    return without_keys_of(addresses, markdown)
