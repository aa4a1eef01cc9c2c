"""The best stored pages for a query, and the sites that most often rank high. Nothing is fetched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, Row, case, func, select

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import clean_keyword
from webmine.features.reading_lists.queries.searches import listed
from webmine.features.reading_lists.queries.syllabus import HIDDEN, chosen_tier
from webmine.features.reading_lists.tiers.evidence import subject_words
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.outcomes import Outcome
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.verdicts import appeal_of
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.pages import collection_sizes
from webmine.store.schema import is_live, pages, results, searches
from webmine.store.titles import first_line
from webmine.text.fingerprint import near_duplicates
from webmine.text.matching.density import measure_keyword
from webmine.text.matching.query import MAX_CHARACTERS
from webmine.text.tokens import stem, tokenize

if TYPE_CHECKING:
    from webmine.store.ranking.ranking import Ranking

MAX_LIMIT = 1000
_CANDIDATES = 200
_CHOSEN_SCORES = {"high": 1.0, "average": 0.5, "low": 0.1}  # for a tier that a person gave
_SITES = 10
_LIKES_AS_QUERY = 20
# The best match by words and meaning is worth as much as a middling result of the very search.
_WORTH_OF_A_MATCH = 0.5


@dataclass(slots=True)
class RecommendedPage:
    page_id: int
    collection: str
    url: str
    title: str
    published: date | None
    score: float
    tier: str | None  # for the most similar keyword that it was a result of
    reason: str


class SiteRecord(NamedTuple):
    site: str
    high: int
    results: int


class _PagesAndSites(NamedTuple):
    pages: list[RecommendedPage]
    sites: list[SiteRecord]


class Recommendation(_PagesAndSites):
    """It unpacks as `pages, sites`."""

    notes: tuple[str, ...] = ()  # why meaning had no say, if it had none


class _Evidence(NamedTuple):
    likeness: float  # of the result's keyword to the query, 0 to 1
    result: Row[Any]


def recommend(
    store: Store,
    collection: str | None,
    query: str,
    limit: int = 10,
    profile: Profile | None = None,
    *,
    wait: bool = True,
) -> Recommendation:
    """From one collection, or from all. Tiers count as far as their keyword is like the query.

    A profile reorders the pages, and its liked terms stand in for an empty query. `wait` is as for `find`.
    """
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit must be from 1 to {MAX_LIMIT:,}, not {limit}.")
    asked = [clean_keyword(query)] if query or not profile else profile.like[:_LIKES_AS_QUERY]
    if not asked:
        raise InputError("Say what you want to read about: the profile likes nothing.")
    words = [word for phrase in asked for word in subject_words(phrase)]
    with store.read() as connection:
        collections = [collection] if collection else list(collection_sizes(connection))
        evidence = _evidence(connection, collections, set(stem(words)))
        rankings = list(_rankings(store, connection, collections, asked, wait))
        matches = dict(chain(*(islice(ranking.scores.items(), _CANDIDATES + limit) for ranking in rankings)))
        related = [item for item in evidence if item.likeness]
        found = _best_pages(connection, asked, matches, related)
        if profile:
            best = _by_profile(islice(found, _CANDIDATES + limit), profile)[:limit]
        else:
            best = [page for page, _ in islice(found, limit)]
    recommendation = Recommendation(best, _sites([item.result for item in related or evidence]))
    recommendation.notes = tuple(dict.fromkeys(ranking.note for ranking in rankings if ranking.note))
    return recommendation


def _evidence(connection: Connection, collections: list[str], wanted: set[str]) -> list[_Evidence]:
    choice = chosen_tier()
    found = select(
        *results.c["page_id", "outcome"],
        case(_CHOSEN_SCORES, value=choice, else_=results.c.score).label("score"),
        func.coalesce(choice, results.c.tier).label("tier"),
        case((choice.is_(None), results.c.reason), else_="You pinned this page.").label("reason"),
        searches.c.keyword,
        pages.c.site,
    )
    found = found.join_from(results, searches).join(pages, pages.c.id == results.c.page_id)
    rows: list[Row[Any]] = []
    for collection in collections:
        rows += connection.execute(found.where(listed(collection), is_live))
    stems = {keyword: set(stem(subject_words(keyword))) for keyword in {row.keyword for row in rows}}
    return [
        _Evidence(len(wanted & stems[row.keyword]) / len(wanted | stems[row.keyword]), row) for row in rows
    ]


def _rankings(
    store: Store, connection: Connection, collections: list[str], asked: Sequence[str], wait: bool
) -> Iterator["Ranking"]:
    from webmine.store.ranking.ranking import rank_by_question

    question = ", ".join(asked)[:MAX_CHARACTERS]
    for collection in collections:
        yield rank_by_question(store, Index(connection, collection), question, wait=wait)


def _best_pages(
    connection: Connection, asked: Sequence[str], matches: dict[int, float], related: list[_Evidence]
) -> Iterator[tuple[RecommendedPage, str]]:
    """Best first and each with its text, without copies, stuffed pages, or opinion that a search left out."""
    weakest_first = sorted(related, key=lambda item: (item.likeness, item.result.score or 0))
    nearest = {item.result.page_id: item for item in weakest_first}
    scores = {page_id: _WORTH_OF_A_MATCH * share for page_id, share in matches.items()}
    for page_id, (likeness, result) in nearest.items():
        if result.outcome == Outcome.OPINION or result.tier == HIDDEN:
            scores.pop(page_id, None)
        elif page_id in scores or likeness == 1:
            scores[page_id] = likeness * (result.score or 0) + (1 - likeness) * scores.get(page_id, 0)
    signatures: dict[int, bytes] = dict(
        connection.execute(select(*pages.c["id", "signature"]).where(pages.c.id.in_(scores))).all()
    )
    ranked = sorted(filter(scores.get, signatures), key=lambda page_id: (-scores[page_id], page_id))
    copies = near_duplicates([signatures[page_id] for page_id in ranked])
    for page_id in (page_id for place, page_id in enumerate(ranked) if place not in copies):
        page = connection.execute(select(pages).where(pages.c.id == page_id)).one()
        tokens = tokenize(page.text)
        if not any(measure_keyword(phrase, tokens).stuffed for phrase in asked):
            score, (tier, reason) = round(scores[page_id], 4), _grounds(nearest.get(page_id))
            title = page.title or first_line(page.text)
            yield (
                RecommendedPage(
                    page_id, page.collection, page.url, title, page.published, score, tier, reason
                ),
                page.text,
            )


def _by_profile(found: Iterable[tuple[RecommendedPage, str]], profile: Profile) -> list[RecommendedPage]:
    """Best first, without the pages of which the profile shows nothing."""
    ranked = []
    for page, text in found:
        appeal = appeal_of(page.title, text, profile)
        if appeal.shown:
            score, reason = round(page.score * appeal.factor, 4), f"{page.reason} {appeal.reason}".strip()
            ranked.append(replace(page, title=profile.safe_title(page.title), score=score, reason=reason))
    return sorted(ranked, key=lambda page: -page.score)


def _grounds(evidence: _Evidence | None) -> tuple[str | None, str]:
    if evidence is None or evidence.result.tier is None:
        return None, "Its text matches the query."
    result = evidence.result
    return result.tier, f'{result.tier.capitalize()} impact for "{result.keyword}". {result.reason}'


def _sites(rows: Sequence[Row[Any]]) -> list[SiteRecord]:
    tiers: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.site and row.tier:
            tiers[row.site][row.tier] += 1
    records = [SiteRecord(site, count[Tier.HIGH], count.total()) for site, count in tiers.items()]
    best_first = sorted(records, key=lambda record: (-record.high, record.results, record.site))
    return [record for record in best_first if record.high][:_SITES]
