"""The kinds of news, in the order in which a digest gives them. These words are stored."""

from enum import StrEnum


class Kind(StrEnum):
    CHANGED = "changed"
    JUDGMENT = "judgment"  # a new page that is a judgment
    NEW = "new"
    GONE = "gone"
    ENTERED = "entered"  # a keyword's high tier
    LEFT = "left"


ARRIVALS = (Kind.NEW, Kind.JUDGMENT)
TIER_MOVES = (Kind.ENTERED, Kind.LEFT)
