"""How a form names a category or a passage as the screen showed it, so that a stale form can be refused."""

import re

from webmine.errors import InputError
from webmine.features.categories.categories import Category, Seen
from webmine.features.categories.loading import Member
from webmine.features.categories.moving import PagePassage
from webmine.text.stamps import stamp_of

_CATEGORY = re.compile(r"([0-9]{1,9})/([0-9]{0,9})/(.*)", re.DOTALL)
_PASSAGE = re.compile(r"([0-9]{1,9})/(\w+)/(.*)", re.DOTALL)


def write_category(category: Category, whole: bool = False) -> str:
    """`whole` is for an edit that takes all of its pages, which must then be as many as were shown."""
    return f"{category.number}/{category.size + category.passages if whole else ''}/{category.name}"


def read_category(value: str) -> Seen | None:
    parts = _CATEGORY.fullmatch(value)
    return Seen(int(parts[1]), parts[3], int(parts[2]) if parts[2] else None) if parts else None


def write_passage(member: Member) -> str:
    return f"{member.part}/{stamp_of(member.passage or '')}/{member.url}"


def read_passage(value: str) -> PagePassage:
    if not (parts := _PASSAGE.fullmatch(value)):
        raise InputError(f"{value!r} does not name a passage.")
    return PagePassage(parts[3], int(parts[1]), parts[2])
