"""The SQL behind searching a collection and showing a page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, exists, false, func, select

from webmine.errors import InputError
from webmine.features import categories
from webmine.features.cases import citations, named_by
from webmine.features.explore.criteria import STATES, TIERS, Criteria, language_codes, period
from webmine.features.reading_lists import is_in_tier
from webmine.pages.metadata.names import entries_of
from webmine.store.fulltext.fields import LABEL, having_field
from webmine.store.fulltext.index import Index
from webmine.store.prepared import site_of, storable
from webmine.store.schema import is_live, page_parts, pages, searches
from webmine.store.sets import members_of
from webmine.store.summaries import among
from webmine.text.matching.query import parse_query

_SAMPLE = 500
_SUGGESTIONS = 100
_LONGEST_SUGGESTION = 80
_NAMED_IN_ONE_WAY = ("judges", "bench", "sections", "disposition")
_BY_DATE = {"newest": pages.c.published.desc(), "oldest": pages.c.published.asc()}
_OF_A_PAGE = {
    "originals": pages.c.duplicate_of.is_(None),
    "copies": pages.c.duplicate_of.is_not(None),
    "undated": pages.c.published.is_(None),
}


class Suggestions(NamedTuple):
    sites: list[str]
    fields: dict[str, list[str]]


class Search:
    """The pages that meet some criteria, but for those that rank them."""

    def __init__(self, index: Index, criteria: Criteria) -> None:
        self.index, self.query = index, None
        self.synonyms = _synonyms(index, criteria) if (criteria.query + criteria.ask).strip() else {}
        passing = select(pages.c.id).where(*conditions(index.connection, index.collection, criteria))
        for name, words in criteria.fields:
            passing = passing.where(pages.c.id.in_(_with_field(index, name, words)))
        self.matches = self._filtered = passing
        self.named = named_by(index.connection, index.collection, criteria.query)
        if criteria.query.strip():
            self.query = parse_query(self.named.phrase or criteria.query, index.vocabulary(self.synonyms))
            is_match = index.is_match(self.query) if self.query else false()
            self.matches = passing.where(
                is_match | among([*self.named.quotes]) if self.named.quotes else is_match
            )

    def count(self) -> int:
        return self.index.connection.scalars(self.matches.with_only_columns(func.count(pages.c.id))).one()

    def page_ids(self, order: str | None = None, offset: int = 0, limit: int | None = None) -> Sequence[int]:
        """In one of the ORDERS, or else as they were stored."""
        ordered = self.matches
        if order in _BY_DATE:
            ordered = ordered.order_by(_BY_DATE[order].nulls_last())
        elif order and self.query:
            hits = self.index.matching(self.query)
            ordered = self._filtered.join(hits, hits.c.page_id == pages.c.id).order_by(hits.c.score.desc())
            if named := [*self.named.quotes]:
                passing = {*self.index.connection.scalars(self.matches.where(among(named)))}
                found = (
                    *filter(passing.__contains__, named),
                    *self.index.connection.scalars(ordered.order_by(pages.c.id)),
                )
                return [*dict.fromkeys(found)][offset:][:limit]
        return self.index.connection.scalars(ordered.order_by(pages.c.id).offset(offset).limit(limit)).all()


def by_date(connection: Connection, page_ids: Sequence[int], order: str) -> Sequence[int]:
    found = select(pages.c.id).where(among(page_ids))
    return connection.scalars(found.order_by(_BY_DATE[order].nulls_last(), pages.c.id)).all()


def conditions(connection: Connection, collection: str, criteria: Criteria) -> Iterator[ColumnElement[bool]]:
    """The filters but for fields, as conditions on `pages`."""
    yield pages.c.collection == collection
    if not criteria.gone:
        yield is_live
    if typed := storable(criteria.site).strip():
        site = site_of(typed if "//" in typed else f"//{typed}") or typed
        yield (pages.c.site == site) | pages.c.site.endswith(f".{site}", autoescape=True)
    if criteria.since:
        yield pages.c.published >= period(criteria.since)[0]
    if criteria.until:
        yield pages.c.published <= period(criteria.until)[1]
    if criteria.language.strip():
        yield pages.c.language.in_(language_codes(criteria.language))
    if tier := criteria.tier.strip().lower():
        if tier not in TIERS:
            raise InputError(f"There is no tier {criteria.tier!r}. The tiers are: {', '.join(TIERS)}.")
        yield is_in_tier(collection, tier)
    taxonomy = criteria.taxonomy or None
    if criteria.category:
        known = categories.load_categories(
            connection, categories.require_head(connection, collection, taxonomy).id
        )
        number = categories.find_category(known, criteria.category).number
        filed = categories.page_categories(connection, collection, taxonomy)
        yield pages.c.id.in_(select(filed.c.page_id).where(filed.c.cluster == number))
    if criteria.page_set:
        yield pages.c.id.in_(members_of(connection, collection, criteria.page_set))
    for state in criteria.only:
        yield _in_state(connection, collection, state.strip().lower(), taxonomy)
    for name, value in criteria.values:
        yield among(categories.pages_with_value(connection, collection, name, value))
    if criteria.cites:
        missing = select(citations.c.page_id).where(citations.c.cited_id.is_(None), ~citations.c.is_own)
        yield pages.c.id.in_(missing.where(citations.c.main_citation == storable(criteria.cites)))


def suggestions(connection: Connection, collection: str) -> Suggestions:
    """The most frequent sites and short values of fields, in the oldest and the newest pages."""
    sites: Counter[str] = Counter()
    values: dict[str, Counter[str]] = defaultdict(Counter)
    sample = select(*pages.c["site", "label", "fields"]).where(pages.c.collection == collection, is_live)
    for order in (pages.c.id, pages.c.id.desc()):
        for site, label, fields in connection.execute(sample.order_by(order).limit(_SAMPLE)).all():
            sites.update(entries_of("site", site))
            for name, value in {**fields, LABEL: label}.items():
                if entries := entries_of(name, value):
                    values[name].update(entry for entry in entries if len(entry) <= _LONGEST_SUGGESTION)
    return Suggestions(_commonest(sites), {name: _commonest(values[name]) for name in sorted(values)})


def filings_of(
    connection: Connection, collection: str, taxonomy: str | None, page_ids: Sequence[int]
) -> dict[int, Row[Any]]:
    filed = categories.page_categories(connection, collection, taxonomy)
    return {
        row.page_id: row for row in connection.execute(select(filed).where(filed.c.page_id.in_(page_ids)))
    }


def parts_of(connection: Connection, page_id: int) -> tuple[bytes | None, bytes | None]:
    """The page's outline and its segments, packed."""
    found = connection.execute(
        select(*page_parts.c["outline", "segments"]).filter_by(page_id=page_id)
    ).first()
    return (found.outline, found.segments) if found else (None, None)


def has_searches(connection: Connection, collection: str) -> bool:
    return connection.scalar(select(searches.c.id).filter_by(collection=collection).limit(1)) is not None


def _synonyms(index: Index, criteria: Criteria) -> dict[str, list[str]]:
    """The given ones, or those that the taxonomy was made with."""
    if criteria.synonyms is not None:
        return categories.other_wordings(criteria.synonyms)
    head = categories.find_taxonomy(index.connection, index.collection, criteria.taxonomy or None)
    return categories.other_wordings(head.recipe["synonyms"] if head else {})


def _in_state(
    connection: Connection, collection: str, state: str, taxonomy: str | None
) -> ColumnElement[bool]:
    if state not in STATES:
        raise InputError(f"Pages cannot be only {state!r}. Choose from: {', '.join(STATES)}.")
    if state in _OF_A_PAGE:
        return _OF_A_PAGE[state]
    head = categories.require_head(connection, collection, taxonomy)
    taken = categories.scope_of(collection, head.id, categories.Recipe(**head.recipe))
    return {
        "filed": categories.filed_under(head.id, deleted=False),
        "set-aside": categories.filed_under(head.id, deleted=True),
        "sorted": categories.filed_in(head.id),
        "new": taken & ~categories.filed_in(head.id),
        "waiting": taken & categories.unfiled(head.id),
    }[state]


def _with_field(index: Index, name: str, words: str) -> Select[int]:
    """The ids of the pages whose field holds the words."""
    connection, collection = index.connection, index.collection
    having = partial(having_field, connection)

    def is_any(found: Select[int]) -> bool:
        is_ours = exists().where(pages.c.id == found.selected_columns[0], pages.c.collection == collection)
        return connection.scalar(found.where(is_ours).limit(1)) is not None

    if (folded := name.casefold()) in _NAMED_IN_ONE_WAY:
        from webmine.pages.judgments.judgment import usual_entry  # its patterns are slow to compile

        # The words of one entry may be among those of another, as "allowed" is in "partly allowed".
        usual = usual_entry(folded, words)
        for entry in dict.fromkeys([words, usual] if folded != "bench" else []):
            found = having(folded, entry, exactly=True)
            if (folded, entry) == ("disposition", "allowed") or is_any(found):
                return found
        if is_any(found := having(folded, usual)):
            return found
    found = having(name, words)
    if not name or is_any(found) or name in (known := suggestions(connection, collection).fields):
        return found
    if spelled := {other.casefold(): other for other in known}.get(folded):
        return having(spelled, words)
    advice = f"The fields are: {', '.join(known)}." if known else "Its pages have no fields."
    raise InputError(f"There is no field {name!r} in {collection}. {advice}")


def _commonest(counts: Counter[str]) -> list[str]:
    return [value for value, _ in counts.most_common(_SUGGESTIONS)]
