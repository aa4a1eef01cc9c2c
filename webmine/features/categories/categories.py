"""A category, and the rules for naming and finding one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from enum import StrEnum
from itertools import count

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.text.tokens import fold

MAX_NAME_CHARACTERS = 200
_SLIP_LIKENESS = 0.8


class Origin(StrEnum):
    CLUSTERING = "clustering"
    QUERY = "query"
    HAND = "hand"


class How(StrEnum):
    """How a page came into its category."""

    CLUSTERED = "clustered"
    CLASSIFIED = "classified"
    MATCHED = "matched"
    MOVED = "moved"


@dataclass
class Category:
    number: int
    name: str = ""
    origin: str = Origin.CLUSTERING
    named: bool = False  # by the user
    kept: bool = False  # edited, so that a new clustering leaves it alone
    deleted: bool = False
    queries: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    cohesion: float | None = None
    distinctness: float | None = None
    nearest: int | None = None
    size: int = 0  # pages
    passages: int = 0
    language: str | None = None  # of most of its pages; given only in a mixed collection
    query_order: dict[str, int] | None = None  # of several matching queries, the highest gets the page


class Stale(InputError):
    """An edit was asked for on a screen that is out of date."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} has changed since that screen was loaded, so nothing was done. Look again.")


class Seen(int):
    """A category's number with what a screen showed of it, since a number can pass to another category."""

    name: str
    extent: int | None  # its pages and passages, where the edit takes them all

    def __new__(cls, number: int, name: str, extent: int | None = None) -> "Seen":
        seen = super().__new__(cls, number)
        seen.name, seen.extent = name, extent
        return seen

    def matches(self, category: Category) -> bool:
        is_same = (category.number, category.name) == (self, self.name)
        return is_same and self.extent in (None, category.size + category.passages)


def name_key(name: str) -> str:
    return " ".join(fold(name).split())


def clean_name(name: str) -> str:
    cleaned = " ".join(name.split())
    if not cleaned:
        raise InputError("A name cannot be empty.")
    if len(cleaned) > MAX_NAME_CHARACTERS:
        raise InputError(f"A name may have {MAX_NAME_CHARACTERS} characters, not {len(cleaned):,}.")
    if printable(cleaned) != cleaned:
        raise InputError(f"The name {cleaned!r} holds control characters. Use plain text.")
    return cleaned


def look_up(categories: Iterable[Category], wanted: str | int) -> Category | None:
    """By name in any letter case, else by number."""
    live = [category for category in categories if not category.deleted]
    if isinstance(wanted, Seen) and not any(map(wanted.matches, live)):
        raise Stale(f"The category {wanted.name!r}")
    key = name_key(str(wanted))
    by_name = [category for category in live if isinstance(wanted, str) and name_key(category.name) == key]
    return next(iter(by_name or (category for category in live if str(category.number) == key)), None)


def find_category(categories: Collection[Category], wanted: str | int) -> Category:
    if found := look_up(categories, wanted):
        return found
    names = {name_key(category.name): category for category in categories if not category.deleted}
    key = name_key(str(wanted))
    close = get_close_matches(key, names, 1, 0.75) or [name for name in names if key and key in name]
    advice = "`webmine taxonomy show` lists the names and numbers."
    if close and not key.isdigit():
        advice = f"Did you mean {names[close[0]].name!r} (number {names[close[0]].number})?"
    raise InputError(f"There is no category {wanted!r}. {advice}")


def unused_name(categories: Iterable[Category], name: str) -> str:
    """The cleaned name, which none of the categories may have."""
    name = clean_name(name)
    for other in categories:
        if not other.deleted and name_key(other.name) == name_key(name):
            raise InputError(
                f"Category {other.number} is already called {other.name!r}. Choose another name, or merge."
            )
    return name


def unused_number(categories: Iterable[Category]) -> int:
    taken = {category.number for category in categories}
    return next(number for number in count(1) if number not in taken)


def queries_by_age(categories: Iterable[Category]) -> list[tuple[int, str, Category]]:
    """Return each query with its place in the order of creation, and its category. The newest is last."""
    queries = [
        ((category.query_order or {}).get(query, 0), query, category)
        for category in sorted(categories, key=lambda category: category.number)
        for query in category.queries
    ]
    return sorted(queries, key=lambda entry: entry[0])


def mistyped(categories: Iterable[Category], name: str) -> Category | None:
    """A category whose name differs only by a slip: "Sprot" for "Sport", but not "Part B" for "Part A"."""

    def is_slip(typed: str, meant: str) -> bool:
        is_word = min(len(typed), len(meant)) > 2 and not any(map(str.isdigit, typed + meant))
        is_opposite = abs(len(typed) - len(meant)) > 1  # relevant, irrelevant
        return is_word and not is_opposite and SequenceMatcher(None, typed, meant).ratio() >= _SLIP_LIKENESS

    words = name_key(name).replace(",", " ").split()
    for category in categories:
        others = name_key(category.name).replace(",", " ").split()
        is_alike = "".join(words) == "".join(others) or (
            len(words) == len(others)
            and all(
                typed == meant or is_slip(typed, meant) for typed, meant in zip(words, others, strict=True)
            )
        )
        if is_alike and not category.deleted:
            return category
    return None
