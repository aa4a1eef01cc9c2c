"""A taxonomy as plain values: how it was asked for, its categories, and what is filed under them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from difflib import SequenceMatcher, get_close_matches
from enum import StrEnum
from itertools import count
from statistics import median
from typing import Any, NamedTuple

from webmine.errors import Hint, InputError
from webmine.features.categories.clusters import MEASURES, WEIGHTINGS
from webmine.text.corpus import MAX_CLUSTERS
from webmine.text.messages.terminal import printable
from webmine.text.tokens import fold

MAIN_TAXONOMY = "topics"
MAX_NAME_CHARACTERS = 200
UNFILED = -1
CLUSTER_FIRST = Hint("Run `webmine cluster` first.", "Sort the pages under Categories first.")
PARTITIONS = ("page", "segment", "paragraph")
_SLIP_LIKENESS = 0.8
_SHARED_TERMS = 3  # of the ten most telling
_LOOSE = 0.75  # of the usual cohesion
_LARGE = 2.5  # times the usual size
_WORTH_SPLITTING = 20


@dataclass(frozen=True)
class Recipe:
    """Without `set_name` or `by`, a taxonomy keeps those it has. A weighting or similarity means k-means."""

    k: int | None = None
    seed: int = 0
    set_name: str | None = None
    by: str | None = None
    synonyms: dict[str, str] = field(default_factory=dict)  # variant: preferred wording
    stop_words: list[str] = field(default_factory=list)
    phrases: bool = False
    weighting: str | None = None
    similarity: str | None = None

    def __post_init__(self) -> None:
        if self.k is not None and not 1 <= self.k <= MAX_CLUSTERS:
            raise InputError(f"The number of clusters must be from 1 to {MAX_CLUSTERS}, not {self.k}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")
        for what, value, known in (
            ("partition", self.by, PARTITIONS),
            ("weighting", self.weighting, WEIGHTINGS),
            ("similarity", self.similarity, MEASURES),
        ):
            if value not in (None, *known):
                raise InputError(f"Unknown {what} {value!r}: use {', '.join(known)}.")

    @property
    def partitioned(self) -> bool:
        return self.by not in (None, "page")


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

    @property
    def units(self) -> int:
        """Its passages in a taxonomy of passages, else its pages."""
        return self.passages or self.size


class Filing(NamedTuple):
    """A row of `filings`. By default, that of a page which is in no category."""

    page_id: int
    part: int = 0
    category: int = UNFILED
    how: str = ""
    confidence: float | None = None
    typicality: float = 0
    x: float = 0.5
    y: float = 0.5
    digest: str = ""


@dataclass(frozen=True)
class Member:
    """A page, or a passage of one, in its category."""

    page_id: int
    part: int
    url: str
    title: str
    site: str
    published: date | None
    category: int
    how: str
    confidence: float | None
    typicality: float
    x: float
    y: float
    passage: str | None = None


@dataclass(frozen=True)
class Evaluation:
    source: str  # where the true labels came from, or why there are none
    derived: bool
    measures: dict[str, Any]  # see clusters/evaluation.py
    outdated: bool = False  # pages have changed category since


@dataclass(frozen=True)
class CategoryAccuracy:
    name: str
    examples: int
    recall: float | None  # None where there are too few examples to test
    precision: float | None
    number: int | None = None  # stores of format 0001 lack it


@dataclass(frozen=True)
class ClassifierReport:
    chosen: str
    accuracy: float | None
    candidates: dict[str, float]
    categories: list[CategoryAccuracy]


class Revision(NamedTuple):
    """An edit or clustering that undo or redo can take."""

    number: int
    summary: str


class Reshaping(NamedTuple):
    """One that the figures suggest."""

    action: str  # split or merge
    numbers: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class Taxonomy:
    id: int
    collection: str
    name: str
    recipe: Recipe
    clustered: int  # how many pages the last clustering saw
    categories: list[Category]
    deleted: list[Category]
    history: list[Revision]  # what undo would revert, newest first
    evaluation: Evaluation | None
    classifier: ClassifierReport | None
    next_redo: Revision | None = field(compare=False)

    @property
    def pages(self) -> int:
        return sum(category.size for category in self.categories)

    @property
    def set_aside(self) -> int:
        return sum(category.size for category in self.deleted)

    @property
    def filed(self) -> int:
        return self.pages + self.set_aside

    @property
    def hints(self) -> list[Reshaping]:
        topics = [c for c in self.categories if c.origin == Origin.CLUSTERING and c.cohesion is not None]
        return [*_merges(topics), *_splits(topics)] if len(topics) > 1 else []

    def category(self, wanted: str | int) -> Category:
        return find_category(self.categories, wanted)


@dataclass(frozen=True)
class Clustering:
    taxonomy: Taxonomy
    notes: list[str]
    examples: dict[int, list[Member]]  # the most typical of each category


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
    advice: Hint | str = Hint("`webmine taxonomy show` lists the names and numbers.")
    if close and not key.isdigit():
        advice = f"Did you mean {names[close[0]].name!r} (number {names[close[0]].number})?"
    raise InputError(f"There is no category {wanted!r}.", advice)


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


def _merges(topics: list[Category]) -> Iterator[Reshaping]:
    """Pairs that are each other's nearest, and are known by some of the same terms.

    Nearness alone is no sign of one subject: broad categories have all their ordinary words in common.
    """
    for one in sorted(topics, key=lambda category: category.distinctness or 0):
        other = look_up(topics, one.nearest or 0)
        if not (other and other.nearest == one.number < other.number):
            continue
        if len(shared := [term for term in one.terms if term in other.terms]) >= _SHARED_TERMS:
            text = f"{one.name!r} and {other.name!r} are known by the same words: {', '.join(shared)}."
            yield Reshaping("merge", (one.number, other.number), text)


def _splits(topics: list[Category]) -> Iterator[Reshaping]:
    usual_size = median(category.units for category in topics)
    usual_cohesion = median(category.cohesion or 0 for category in topics)
    for category in topics:
        size, cohesion = category.units, category.cohesion or 0
        if size < max(_WORTH_SPLITTING, usual_size) or cohesion > usual_cohesion:
            continue
        if size > _LARGE * usual_size:
            text = f"{category.name!r} is {size / max(usual_size, 1):.0f} times the usual size."
            yield Reshaping("split", (category.number,), text)
        elif cohesion < _LOOSE * usual_cohesion:
            yield Reshaping(
                "split", (category.number,), f"{category.name!r} holds together less than the others."
            )
