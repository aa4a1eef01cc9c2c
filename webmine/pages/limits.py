"""How large and how deeply nested a page may be."""

import re
from collections import Counter

from webmine.outcomes import NotRead, Outcome

MAX_ELEMENTS = 250_000
MAX_DEPTH = 1_000

# With fewer tags than this the parser is quick however they nest, and the walk applies the limits.
_FEW_TAGS = 8_000
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*)[^<>]*)",
    re.IGNORECASE | re.DOTALL,
)
# These have no end tag, or end when the next of their kind begins.
_NEVER_PILE_UP = re.compile(
    "a|area|base|body|br|button|col|colgroup|dd|dt|embed|form|frame|h[1-6]|head|hr|html|img|input|li|link|meta"
    "|nobr|option|p|param|rp|rt|source|tbody|td|tfoot|th|thead|tr|track|wbr"
    "|circle|ellipse|line|path|polygon|polyline|rect|stop|use"
)


def too_deep() -> NotRead:
    return NotRead(Outcome.TOO_LARGE, f"elements are nested more than {MAX_DEPTH:,} deep")


def too_many_elements() -> NotRead:
    return NotRead(Outcome.TOO_LARGE, f"more than {MAX_ELEMENTS:,} elements")


def check_markup(html: str) -> None:
    """Refuse a page that is far past the limits before parsing it, which takes time quadratic in depth."""
    if html.count("<") < _FEW_TAGS:
        return
    open_tags: list[str] = []
    open_counts: Counter[str] = Counter()
    elements = 0
    for match in _TAG.finditer(html):
        if match[3] is None:
            continue
        name = match[3].lower()
        if match[2]:
            while open_counts[name]:
                closed = open_tags.pop()
                open_counts[closed] -= 1
                if closed == name:
                    break
            continue
        elements += 1
        if elements > MAX_ELEMENTS:
            raise too_many_elements()
        if not _NEVER_PILE_UP.fullmatch(name):
            open_tags.append(name)
            open_counts[name] += 1
            # Twice the limit, because the parser closes some elements that this count leaves open.
            if len(open_tags) > 2 * MAX_DEPTH:
                raise too_deep()
