"""The best stored pages for a query, and the sites that most often rank high. Nothing is fetched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.keywords import clean_keyword
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.outcomes import Outcome
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.verdicts import appeal_of
from webmine.store.database import Collection, Store
from webmine.store.fulltext.index import Index
from webmine.store.pages import collection_sizes
from webmine.store.summaries import first_line
from webmine.text.fingerprint import near_duplicates
from webmine.text.grading.wordings import subject_words
from webmine.text.matching.density import measure_keyword
from webmine.text.matching.query import MAX_CHARACTERS
from webmine.text.tokens import stem, tokenize

MAX_LIMIT = 1000
_CANDIDATES = 200
_CHOSEN_SCORES = {"high": 1.0, "average": 0.5, "low": 0.1}  # for a tier that a person gave
_SITES = 10
_LIKES_AS_QUERY = 20
# A page that surely answers is worth as much as a middling result of the very search.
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


class Recommendation(NamedTuple):
    pages: list[RecommendedPage]
    sites: list[SiteRecord]
    notes: tuple[str, ...]  # that no page surely fits, or why meaning had no say


class _PastResult(NamedTuple):
    row: Row[Any]
    likeness: float  # of its keyword to the query, 0 to 1
    tier: str | None
    score: float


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
    from webmine.store.ranking.ranking import rank_by_question  # the model's libraries are slow to load

    question, wanted = ", ".join(asked)[:MAX_CHARACTERS], _CANDIDATES + limit
    with store.read() as connection:
        names = [collection] if collection else list(collection_sizes(connection))
        past = _past_results(
            [row for name in names for row in queries.listed_results(connection, name)], asked
        )
        rankings = [
            rank_by_question(Collection(store, name), Index(connection, name), question, wait=wait)
            for name in names
        ]
        matches = dict(chain(*(islice(ranking.scores.items(), wanted) for ranking in rankings)))
        related = [result for result in past if result.likeness]
        found = _best_pages(connection, asked, matches, related)
        if profile:
            best = _by_profile(islice(found, wanted), profile)[:limit]
        else:
            best = [page for page, _ in islice(found, limit)]
    notes = tuple(dict.fromkeys(ranking.note for ranking in rankings if ranking.note))
    answering = {page_id for ranking in rankings for page_id in ranking.grades if ranking.answers(page_id)}
    if query and best and not any(page.page_id in answering or page.tier == Tier.HIGH for page in best):
        notes = ("No stored page surely explains this; these are the nearest.", *notes)
    return Recommendation(best, _sites(related or past), notes)


def _past_results(rows: list[Row[Any]], asked: Sequence[str]) -> list[_PastResult]:
    wanted = set(stem([word for phrase in asked for word in subject_words(phrase)]))
    stems = {keyword: set(stem(subject_words(keyword))) for keyword in {row.keyword for row in rows}}
    likeness = {keyword: len(wanted & own) / len(wanted | own) for keyword, own in stems.items()}
    return [
        _PastResult(
            row, likeness[row.keyword], row.choice or row.tier, _CHOSEN_SCORES.get(row.choice, row.score or 0)
        )
        for row in rows
    ]


def _best_pages(
    connection: Connection, asked: Sequence[str], matches: dict[int, float], related: list[_PastResult]
) -> Iterator[tuple[RecommendedPage, str]]:
    """Best first and each with its text, without copies, stuffed pages, or opinion that a search left out."""
    nearest = {one.row.page_id: one for one in sorted(related, key=lambda one: (one.likeness, one.score))}
    scores = {page_id: _WORTH_OF_A_MATCH * share for page_id, share in matches.items()}
    for page_id, (row, likeness, tier, score) in nearest.items():
        if row.outcome == Outcome.OPINION or tier == queries.HIDDEN:
            scores.pop(page_id, None)
        elif page_id in scores or likeness == 1:
            scores[page_id] = likeness * score + (1 - likeness) * scores.get(page_id, 0)
    signatures = queries.signatures(connection, scores)
    ranked = sorted(filter(scores.get, signatures), key=lambda page_id: (-scores[page_id], page_id))
    copies = near_duplicates([signatures[page_id] for page_id in ranked])
    for page_id in (page_id for place, page_id in enumerate(ranked) if place not in copies):
        page = queries.outlined_pages(connection, [page_id])[page_id]
        tokens = tokenize(page.text)
        if not any(measure_keyword(phrase, tokens).stuffed for phrase in asked):
            title, score = page.title or first_line(page.text), round(scores[page_id], 4)
            grounds = _grounds(nearest.get(page_id))
            best = RecommendedPage(page_id, page.collection, page.url, title, page.published, score, *grounds)
            yield best, page.text


def _by_profile(found: Iterable[tuple[RecommendedPage, str]], profile: Profile) -> list[RecommendedPage]:
    """Best first, without the pages of which the profile shows nothing."""
    ranked = []
    for page, text in found:
        appeal = appeal_of(page.title, text, profile)
        if appeal.shown:
            score, reason = round(page.score * appeal.factor, 4), f"{page.reason} {appeal.reason}".strip()
            ranked.append(replace(page, title=profile.safe_title(page.title), score=score, reason=reason))
    return sorted(ranked, key=lambda page: -page.score)


def _grounds(result: _PastResult | None) -> tuple[str | None, str]:
    if result is None or result.tier is None:
        return None, "Its text matches the query."
    reason = "You pinned this page." if result.row.choice else result.row.reason
    return result.tier, f'{result.tier.capitalize()} impact for "{result.row.keyword}". {reason}'


def _sites(results: list[_PastResult]) -> list[SiteRecord]:
    tiers: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if result.row.site and result.tier:
            tiers[result.row.site][result.tier] += 1
    records = [SiteRecord(site, count[Tier.HIGH], count.total()) for site, count in tiers.items()]
    best_first = sorted(records, key=lambda record: (-record.high, record.results, record.site))
    return [record for record in best_first if record.high][:_SITES]
