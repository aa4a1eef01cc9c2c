"""What is left of a page whose text a pipeline has changed: nothing that could give the old words away."""

import re
from dataclasses import replace
from typing import Any

from webmine.pages.document import Document
from webmine.pages.reading import read_plain_text
from webmine.pages.sources import failures_as_not_read
from webmine.store import packing
from webmine.store.prepared import PreparedPage, mark_of, prepare_page, words_in
from webmine.text.outline import blocks_of
from webmine.text.tokens import tokenize

_MASK = "…"


def prepare_edited(old: PreparedPage, url: str, edited: Document, given: set[str]) -> PreparedPage:
    """The page without its source, records and segments, and without the removed words in other values.

    `given` names the values that the spider chose itself, if it is the spider's text that replaces the old.
    """
    with failures_as_not_read():
        kept, kept_lines = words_in(edited.text), set(edited.text.split("\n"))
        lines = [line for line in old.text.split("\n") if line not in kept_lines]
        removed = words_in("\n".join(lines)) - kept
        # A spider that picks some lines and leaves out others, such as the heading, hides nothing by it.
        hidden = (
            words_in("\n".join(line for line in lines if _is_mostly_in(kept, line))) - kept
            if "text" in given
            else removed
        )
        title = edited.title if "title" in given else _masked(edited.title, hidden & _words_of(old.title))
        fields = {
            name: left
            for name, value in edited.fields.items()
            for left in _without(value, hidden & _words_of(old.fields.get(name, "")))
        }
        blocks = [
            block._replace(inlines=(), anchor="" if _words_of(block.anchor) & removed else block.anchor)
            for block in blocks_of(edited.text, packing.unpack_outline(old.outline))
        ]
        segments = read_plain_text(edited.text).segments if old.segments else []
        left = replace(edited, title=title, fields=fields, blocks=blocks, segments=segments)
        new = prepare_page(left, url, label=old.label)
    new.reader = None if "text" in given else old.reader
    new.removed = sorted({*(old.removed or ()), *map(mark_of, [*removed, *(f"\n{line}" for line in lines)])})
    return new


def _is_mostly_in(kept: set[str], line: str) -> bool:
    words = words_in(line)
    return 2 * len(words & kept) >= len(words)


def _words_of(value: Any) -> set[str]:
    """Also the words inside its e-mail addresses, web addresses and anchors."""
    if isinstance(value, list | dict):
        return set().union(*map(_words_of, value.values() if isinstance(value, dict) else value))
    return words_in(str(value)) | set(tokenize(re.sub(r"[._@]", " ", str(value))))


def _masked(title: str, hidden: set[str]) -> str:
    masked = " ".join(_MASK if _words_of(word) & hidden else word for word in title.split())
    return masked if masked.strip(f"{_MASK} ") else ""


def _without(value: Any, hidden: set[str]) -> list[Any]:
    """What is left of a field's value, or nothing."""
    if not hidden or not _words_of(value) & hidden:
        return [value]
    entries = [entry for entry in value if not _words_of(entry) & hidden] if isinstance(value, list) else []
    return [entries] if entries else []
