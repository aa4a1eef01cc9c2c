"""The categories of a stored collection against sites, fields or another taxonomy."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from sqlalchemy import Connection, and_

from webmine.errors import InputError
from webmine.features import categories
from webmine.features.cases import link_judgments
from webmine.features.explore import Criteria, conditions, matching_ids
from webmine.features.trends.significance import MIN_DOCUMENTS, Correlation, correlate
from webmine.pages.judgments.fields import QUOTING_FIELDS
from webmine.store.database import Collection

_MOST_TELLING = ("site", "label", "judges", "year")


@dataclass(frozen=True)
class Correlations:
    against: str
    pages: int  # that have both a category and a value, without copies
    comparisons: int
    links: list[Correlation]  # the most significant first
    taxonomy: str
    why_empty: str = ""  # a sentence, where there is no link

    def criteria(self, link: Correlation | None = None) -> Criteria:
        """Return the criteria that find the pages of a link's count, or all that were compared."""
        compared = _compared(self.taxonomy)
        if link is None:
            return replace(compared, values=[(self.against, "")])
        return replace(
            compared, category=link.category, only=["originals"], values=[(self.against, link.value)]
        )


def find_correlations(
    collection: Collection, against: str | None = None, *, taxonomy: str | None = None
) -> Correlations:
    """`against` is by default the first of `attributes`. Each entry of a list is a value."""
    link_judgments(collection)  # or a judge's name could change between the count and its list
    against = against or next(iter(attributes(collection, taxonomy=taxonomy)), "site")
    with collection.read() as connection:
        own = categories.require_head(connection, collection.name, taxonomy).name
        if against.casefold() == (categories.TAXONOMY_PREFIX + own).casefold():
            raise InputError(f"The taxonomy {own!r} cannot be compared with itself. Name another.")
        filed = categories.category_names(connection, collection.name, own)
        values = categories.attribute_values(connection, collection.name, against)
    pages = sorted(filed.keys() & values.keys() & {*matching_ids(collection, _compared(own))})
    spellings: dict[str, str] = {}
    held = [{spellings.setdefault(categories.name_key(one), one) for one in values[page]} for page in pages]
    links, comparisons = correlate([filed[page] for page in pages], held)
    why = "" if links else _why_empty(against, {filed[page] for page in pages}, held, comparisons)
    return Correlations(against, len(pages), comparisons, links, own, why)


def _why_empty(against: str, names: set[str], values: list[set[str]], comparisons: int) -> str:
    if comparisons:
        return f"Each value of “{against}” is spread over the categories much as chance would have it."
    if not values:
        cause = f"no page in a category has a value of “{against}”, copies aside"
    elif len(names) == 1:
        cause = f"all pages with a value of “{against}” are in one category"
    elif all(own == values[0] for own in values):
        cause = f"all pages with a value of “{against}” have the same"
    else:
        cause = f"that takes a value of “{against}” that at least {MIN_DOCUMENTS} pages have, but not all"
    return f"There is nothing to compare: {cause}."


def attributes(collection: Collection, *, taxonomy: str | None = None) -> list[str]:
    """Return what has enough different values to correlate the taxonomy against, the most telling first."""
    with collection.read() as connection:
        own = categories.require_head(connection, collection.name, taxonomy).name
        names = _varied(connection, and_(*conditions(connection, collection.name, _compared(own))))
        heads = categories.taxonomy_rows(connection, collection.name)
    others = [categories.TAXONOMY_PREFIX + head.name for head in heads if head.name != own]
    names -= {*QUOTING_FIELDS}
    if "judges" in names:
        names.discard("bench")  # it would give the same table
    return [name for name in _MOST_TELLING if name in names] + sorted(names - {*_MOST_TELLING}) + others


def _compared(taxonomy: str) -> Criteria:
    return Criteria(taxonomy=taxonomy, only=["filed", "originals"])


def _varied(connection: Connection, scope: categories.Scope) -> set[str]:
    """Return the attributes with a value that enough pages have to be tested, and another page lacks."""
    varied: set[str] = set()
    holders: dict[str, Counter[int]] = defaultdict(Counter)
    common: dict[str, set[int]] = defaultdict(set)
    pages: Counter[str] = Counter()
    for page, names in categories.stream_attributes(connection, scope):
        for name in {*names} - varied:
            if own := {
                hash(value.casefold()) for value in categories.page_values(page, name)
            }:  # a value may be long
                pages[name] += 1
                holders[name].update(own)
                common[name].update(key for key in own if holders[name][key] >= MIN_DOCUMENTS)
                if any(holders[name][key] < pages[name] for key in common[name]):
                    varied.add(name)
    return varied
