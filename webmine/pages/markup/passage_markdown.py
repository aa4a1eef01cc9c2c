"""Write each passage of a page as Markdown."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from webmine.pages.markup.dom import Dom
from webmine.pages.markup.markdown import MarkdownWriter, escape_markdown
from webmine.text.passages import Passage

_LOOK_AHEAD = 200_000  # characters of menus and the like that may lie between two lines of a passage


def markdown_from_source(passages: Sequence[Passage], dom: Dom, base_url: str) -> list[str]:
    """With the lists, tables, code and links of the source, wherever it still has a passage's words."""
    writer = MarkdownWriter(dom, base_url)
    squeezed = [_squeeze(text) for text in dom.texts]
    whole, starts = "".join(squeezed), [0, *accumulate(map(len, squeezed))]
    written, cursor = [], 0
    for passage in passages:
        spans = _find(whole, [passage.text], cursor) or _find(whole, passage.text.split("\n"), cursor)
        texts = [
            text
            for start, end in spans
            for text in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        ]
        # A passage that begins or ends inside a text of the source must not get the rest of that text.
        is_exact = "".join(squeezed[text] for text in texts) == _squeeze(passage.text)
        written.append(writer.write(texts) if is_exact else markdown_from_text(passage))
        cursor = spans[-1][1] if spans else cursor
    return written


def markdown_from_text(passage: Passage) -> str:
    """Its headings, and a paragraph for each line."""
    headings = [
        f"{'#' * each.level} {escape_markdown(' '.join(each.cue.split()))}" for each in passage.opening
    ]
    lines = [escape_markdown(line.strip()) for line in passage.body.split("\n") if line.strip()]
    return "\n\n".join(headings + lines)


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _find(whole: str, parts: list[str], cursor: int) -> list[tuple[int, int]]:
    """Where each part stands, one after the other; nothing if one is missing."""
    spans = []
    for part in filter(None, map(_squeeze, parts)):
        if (start := whole.find(part, cursor, cursor + len(part) + _LOOK_AHEAD)) < 0:
            return []
        cursor = start + len(part)
        spans.append((start, cursor))
    return spans
