"""Find who wrote each post of a thread, and when. Taken alone, such lines look like noise."""

import re

import numpy as np

from webmine.pages.markup.dom import Flags, running_total
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import Mark

_LONGEST_LINE, _SHORTEST_POST = 100, 25  # characters
_NO_DATES = Mark.HIDDEN | Mark.NAVIGATION | Mark.HEADING | Mark.CODE | Mark.CONTROL
_LONGEST_HEAD = 30  # blocks between the start of a post and its date or author
_DATE = re.compile(  # it opens with a set of characters, which a search skips to quickly
    r"[\daYy](?:(?<=\d)(?:(?<=(?:19|20)\d\d)\b|:\d\d|\d?[./]\d\d?[./]\d| ?\w+ ago\b)"
    r"|(?<=\ba)n? \w+ ago\b|(?<=[Yy])esterday)"
)
_OTHER_DATE = re.compile(
    r"join|regist|since|\bseit\b|inscri|edited|last (?:seen|active|visit)|wrote:|said:", re.I
)
_AUTHOR_WORDS = frozenset(
    {"author", "@author", "username", "user", "poster", "creator", "nick", "hnuser", "fn"}
)
_PROFILE = re.compile(r"(?<![a-z])(?:u|users?|members?(?:list)?|profiles?|people|author)[/.?]|/@")


def authors_and_dates(blocks: DomBlocks, content: Flags) -> Flags:
    """The blocks that sign and date the posts, if there are several and they are most of the content."""
    found = np.zeros_like(content)
    dates = _dates(blocks, content)
    if len(dates) < 2:
        return found
    is_body = content & (blocks.chars - blocks.link_chars >= _SHORTEST_POST)
    is_body[dates] = False
    dom, body = blocks.dom, blocks.sum_under(blocks.chars * is_body)
    posts: dict[int, int] = {}  # the least element that holds a date and a body, with that date
    for date in dates:
        around = (each for each in dom.lineage(blocks.element[date]) if body[each])
        if (post := next(around, 0)) and body[post] < body[0]:
            posts.setdefault(post, date)
    if len(posts) < 2 or 2 * body[list(posts)].sum() < body[0]:
        return found
    posts_before = running_total(np.bincount(list(posts), minlength=len(body)))
    others, by_name = posts_before[dom.end] - posts_before[:-1], _name_authors(blocks)
    for post, date in posts.items():
        whole = min(each for each in dom.lineage(post) if others[each] == others[post])
        first, last = blocks.first[whole], blocks.last[whole]
        near = np.arange(max(first, date - _LONGEST_HEAD), min(last, date + _LONGEST_HEAD))
        found[date] = found[near[by_name[near]][:1]] = True
    return found


def _dates(blocks: DomBlocks, content: Flags) -> list[int]:
    texts, is_time = blocks.texts, blocks.marked(Mark.TIME).tolist()
    lines = np.flatnonzero((blocks.chars <= _LONGEST_LINE) & ~blocks.marked(_NO_DATES))
    before = running_total(content)
    lines = lines[before.take(lines + _LONGEST_HEAD, mode="clip") > before.take(lines - 3, mode="clip")]
    return [
        line
        for line in lines.tolist()
        if (is_time[line] or _DATE.search(texts[line])) and not _OTHER_DATE.search(texts[line])
        if not (len(label := texts[line - 1]) < 15 and _OTHER_DATE.search(label) and not _DATE.search(label))
    ]


def _name_authors(blocks: DomBlocks) -> Flags:
    """The short blocks that are named as an author, or that link to a profile."""
    dom = blocks.dom
    is_named = np.array([not _AUTHOR_WORDS.isdisjoint(name) for name in blocks.names])[blocks.name_of]
    profiles = [each for each in dom.link_elements if _PROFILE.search(dom.attributes[each]["href"] or "")]
    is_named[profiles] = True
    texts = running_total(
        dom.texts_under(np.flatnonzero(is_named & (dom.text_lengths() <= 3 * _LONGEST_LINE)))
    )
    is_line = (blocks.chars > 1) & (blocks.chars <= _LONGEST_LINE) & ~blocks.marked(Mark.HIDDEN)
    return is_line & (texts[blocks.end] > texts[blocks.start])
