"""How large and how deeply nested a page may be."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from webmine.outcomes import NotRead, Outcome

MAX_ELEMENTS = 250_000
MAX_DEPTH = 1_000

# With fewer tags than this the parser is quick however they nest, and the walk applies the limits.
_FEW_TAGS = 20_000
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*)[^<>]*)",
    re.IGNORECASE | re.DOTALL,
)
_VOID_TAGS = "area base body br col embed frame head hr html img input link meta param source track wbr"
_SHAPE_TAGS = "circle ellipse line path polygon polyline rect stop use"
_OPTIONAL_END_TAGS = "a button colgroup dd dt form h1 h2 h3 h4 h5 h6 li nobr option p rp rt tbody td th tr"
_NEVER_OPEN = frozenset(_VOID_TAGS.split() + _SHAPE_TAGS.split())
_ENDED_BY_THE_NEXT = frozenset(_OPTIONAL_END_TAGS.split())
_SCOPES = frozenset({"ul", "ol", "dl", "table", "object"})
_LOOK_BACK = 12


def too_deep() -> NotRead:
    return NotRead(Outcome.TOO_LARGE, f"elements are nested more than {MAX_DEPTH:,} deep")


def too_many_elements() -> NotRead:
    return NotRead(Outcome.TOO_LARGE, f"more than {MAX_ELEMENTS:,} elements")


def has_many_tags(markup: bytes) -> bool:
    return bool(np.count_nonzero(np.frombuffer(markup, np.uint8) == ord("<")) >= _FEW_TAGS)


def check_markup(html: str) -> None:
    """Refuse a page that is far past the limits before parsing it, which takes time quadratic in depth."""
    open_tags = _OpenTags()
    elements = 0
    for _, closing, name in _TAG.findall(html):
        if closing:
            open_tags.close(name.lower())
        elif name:
            elements += 1
            if elements > MAX_ELEMENTS:
                raise too_many_elements()
            open_tags.open(name.lower())


class _OpenTags:
    """A rough copy of the parser's stack of open elements."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.counts: Counter[str] = Counter()

    def open(self, name: str) -> None:
        if name in _NEVER_OPEN:
            return
        if name in _ENDED_BY_THE_NEXT and self.counts[name]:
            recent = takewhile(lambda each: each not in _SCOPES, reversed(self.names[-_LOOK_BACK:]))
            if name in recent:
                self.close(name)
        self.names.append(name)
        self.counts[name] += 1
        if len(self.names) > 2 * MAX_DEPTH:  # twice, because the parser closes more than this copy does
            raise too_deep()

    def close(self, name: str) -> None:
        while self.counts[name]:
            closed = self.names.pop()
            self.counts[closed] -= 1
            if closed == name:
                break
