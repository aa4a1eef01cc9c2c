"""Leave out the headers, footers and numbers that run along a document's pages."""

import re
from collections import Counter

from webmine.pages.pdf.reflow import Line

_PAGE_NUMBER = re.compile(r"[-–(\[ ]*(?:page ?)?(\d{1,4})(?: ?(?:of|/) ?\d{1,4})?[-–)\] ]*", re.I)
_EDGE_LINES = 3  # the most that a running header or footer may have


def without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and what many pages repeat at the same height of their top or bottom."""
    seen = Counter(key for page in pages for key in set(map(_running_key, page)))
    often = max(2, len(pages) // 3)  # left and right pages may differ

    def is_running(line: Line) -> bool:
        number = _PAGE_NUMBER.fullmatch(line.text)
        if number and int(number[1]) == line.page + 1:
            return True
        is_sentence = line.text.endswith(".") and not line.text.isupper()
        return seen[_running_key(line)] >= often and (not is_sentence or len(pages[line.page]) > 10)

    kept = []
    for page in pages:
        downward = sorted(page, key=lambda line: line.y)
        running: set[int] = set()
        for edge in (downward, downward[::-1]):
            depth = next((index for index, line in enumerate(edge) if not is_running(line)), len(edge))
            if depth <= _EDGE_LINES:  # a deeper likeness is a form or a table, not a header
                running.update(map(id, edge[:depth]))
        kept.append([line for line in page if id(line) not in running])
    return kept if any(kept) else pages


def _running_key(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text), round(line.y / 4)
