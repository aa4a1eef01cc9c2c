"""Which categories look as if they should be split or merged."""

from dataclasses import dataclass
from statistics import median

from webmine.features.categories.categories import Category, Origin

_ALIKE = 0.38  # distinctness
_LOOSE = 0.75  # of the usual cohesion
_LARGE = 2.5  # times the usual size
_WORTH_SPLITTING = 20


@dataclass(frozen=True)
class Hint:
    action: str  # split or merge
    numbers: tuple[int, ...]
    text: str


def find_hints(categories: list[Category]) -> list[Hint]:
    topics = {c.number: c for c in categories if c.origin == Origin.CLUSTERING and c.cohesion is not None}
    return _merges(topics) + _splits(list(topics.values())) if len(topics) > 1 else []


def _merges(topics: dict[int, Category]) -> list[Hint]:
    """Pairs that are each other's nearest: a broad category is near to many, and wants splitting."""
    hints = []
    for one in sorted(topics.values(), key=lambda category: category.distinctness or 0):
        other = topics.get(one.nearest or 0)
        if other and other.nearest == one.number < other.number and (one.distinctness or 0) < _ALIKE:
            text = f"{one.name!r} and {other.name!r} use much the same words."
            hints.append(Hint("merge", (one.number, other.number), text))
    return hints


def _splits(topics: list[Category]) -> list[Hint]:
    usual_size = median(map(_weight, topics))
    usual_cohesion = median(category.cohesion or 0 for category in topics)
    hints = []
    for category in topics:
        size, cohesion = _weight(category), category.cohesion or 0
        if size < max(_WORTH_SPLITTING, usual_size) or cohesion > usual_cohesion:
            continue
        if size > _LARGE * usual_size:
            text = f"{category.name!r} is {size / max(usual_size, 1):.0f} times the usual size."
            hints.append(Hint("split", (category.number,), text))
        elif cohesion < _LOOSE * usual_cohesion:
            text = f"{category.name!r} holds together less than the others."
            hints.append(Hint("split", (category.number,), text))
    return hints


def _weight(category: Category) -> int:
    return category.passages or category.size
