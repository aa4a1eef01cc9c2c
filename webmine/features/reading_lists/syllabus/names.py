"""A topic's other names: in brackets after it, or in a cell of their own."""

import re

from webmine.features.reading_lists.syllabus.lines import TIME

_LAST_BRACKET = re.compile(r"(?: \(|\uff08)((?:[^()\uff08\uff09]|\([^()]*\))+)[)\uff09]\.?$")  # not O(n)
_SEPARATOR = re.compile(r"[;\n|\uff0c\uff1b\u3001\u060c]|,(?!\d{3})| / ")
_LEAD_IN = re.compile(r"(?:also(?: called| known as)?|a\.?k\.?a\.?|or|and|i\.e\.|e\.g\.):? ", re.I)
_PLACE = r"(?:pp?|pgs?|pages?|ch|chap|chapters?|sec|sections?|slides?|weeks?|units?|lectures?)\.? ?\d|§"
_REMARK = re.compile(
    rf"(?:.* )?(?:{_PLACE}).*|{TIME}|\d+ ?(?:%|points|pts)"
    r"|optional|self[- ]study|revision|review|continued|cont'?d?\.?|etc\.?|n/a|none|-",
    re.I,
)
_NUMBERING = re.compile(r"(?:[Pp]art )?(?:[\W\d]+|[IVX]+|[ivx]+|[A-Za-z])")


def split_names(typed: str) -> tuple[str, list[str]]:
    """The topic without the brackets at its end, and the names in them. A year or a number belongs to it.

    >>> split_names("Atomicity (transactions, rollback) (pp. 12-19)"), split_names("Dracula (1897)")
    (('Atomicity', ['transactions', 'rollback']), ('Dracula (1897)', []))
    """
    bracket = _LAST_BRACKET.search(typed)
    if not bracket or not bracket.start() or _NUMBERING.fullmatch(bracket[1]):
        return typed, []
    topic, names = split_names(typed[: bracket.start()].rstrip())
    return topic, names + names_in(bracket[1])


def names_in(text: str) -> list[str]:
    """Hours, pages, marks and remarks are no names.

    >>> names_in("a.k.a. WAL; redo log, 2 hours, pages 3, 7")
    ['WAL', 'redo log']
    """
    parts = (" ".join(part.split()) for part in _SEPARATOR.split(text))
    names = (part[lead.end() :] if (lead := _LEAD_IN.match(part)) else part for part in parts)
    return [
        name.strip('"“”') for name in names if any(map(str.isalpha, name)) and not _REMARK.fullmatch(name)
    ]
