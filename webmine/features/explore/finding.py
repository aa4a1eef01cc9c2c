"""Search a stored collection: exactly, by a question, or for pages like others."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.cases import (
    Attribution,
    JudgmentFacts,
    attribution_of,
    copy_groups,
    fold_copies,
    judgment_facts,
    link_judgments,
)
from webmine.features.explore.criteria import ORDERS, Criteria
from webmine.features.explore.no_match import diagnose
from webmine.features.explore.queries import Search, by_date
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.pages import find_page
from webmine.store.prepared import storable
from webmine.store.sets import members_of
from webmine.store.summaries import load_summaries
from webmine.text.matching.density import FUNCTION_WORDS
from webmine.text.matching.query import Phrase, is_plain, parse_query, wanted_phrases
from webmine.text.matching.snippets import Piece, highlight, snippet
from webmine.text.messages.wording import counted

if TYPE_CHECKING:
    from webmine.store.ranking.ranking import Ranking

ALWAYS_RANKED = 10_000  # matches
NEAREST = 10  # pages that follow the exact matches in the workbench
UNANSWERED = "No stored page answers this."
_WIDENED = "Your synonyms were searched for too. Quotes turn that off."


@dataclass(frozen=True)
class Match:
    page_id: int
    url: str
    site: str
    title: list[Piece]
    published: date | None
    word_count: int
    duplicate_of: str | None
    snippet: list[Piece]
    language: str | None = None
    # Only a question, or "like", gives the rest: the passage that answers, which is then the snippet too.
    passage: str | None = None
    passage_url: str | None = None
    heading: str | None = None
    position: int | None = None
    score: float | None = None
    answers: bool | None = field(default=None, kw_only=True)  # whether the passage answers the question
    gone_at: datetime | None = field(default=None, kw_only=True)
    judgment: JudgmentFacts | None = field(default=None, kw_only=True)
    # Of a judgment's passage. The first two are as in the exported passages.
    speaker: str | None = field(default=None, kw_only=True)
    paragraph: str | None = field(default=None, kw_only=True)
    attribution: Attribution | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Found:
    total: int
    matches: list[Match]
    notes: list[str] = field(default_factory=list)  # how the pages were ranked, or why there are none
    suggestion: str | None = None  # a corrected query, when the typed one finds nothing
    by_words: bool = True  # whether meaning had no say
    weak: int = 0  # further pages, which a ranking lists only for `Criteria.weak`
    answered: bool | None = None  # whether any page answers the question, if one was asked


def find(
    collection: Collection,
    criteria: Criteria,
    *,
    order: str = "best",
    limit: int = 20,
    offset: int = 0,
    wait: bool = True,
) -> Found:
    """A stretch of the pages that meet the criteria, with snippets, and the number of them all.

    Nothing waits for all vectors: a few more are made first, or without `wait` all in the background.
    """
    if order not in ORDERS:
        raise InputError(f"There is no order {order!r}. The orders are: {', '.join(ORDERS)}.")
    with _reading(collection, criteria) as connection:
        index = Index(connection, collection.name)
        search = Search(index, criteria)
        notes = [search.named.note] if search.named.note else []
        if not (total := search.count()):
            causes, suggestion = diagnose(index, criteria)
            answered = False if criteria.ask.strip() else None
            return Found(0, [], notes or causes, None if notes else suggestion, answered=answered)
        # A list that a count leads to has every page that was counted.
        is_searched = (criteria.query.strip() or criteria.is_ranked or criteria.fields) and not criteria.only
        groups = copy_groups(connection, collection.name) if is_searched else {}
        if ranking := _rank(collection, search, criteria, wait):
            ranked = list(ranking.scores)
            copies = fold_copies(ranked if order == "best" else by_date(connection, ranked, order), groups)
            found = _answered(connection, ranking, [*copies][offset : offset + limit], criteria)
            return _with_judgments(connection, found, copies)
        is_unranked = order == "best" and total > ALWAYS_RANKED and not _is_telling(criteria.query)
        if groups:
            copies = fold_copies(search.page_ids(None if is_unranked else order), groups)
            page_ids: Sequence[int] = [*copies][offset : offset + limit]
        else:
            copies = {}
            page_ids = search.page_ids(None if is_unranked else order, min(offset, total), min(limit, total))
        if search.synonyms and search.query != index.parse(search.named.phrase or criteria.query):
            notes.append(_WIDENED)
        phrases, quotes = wanted_phrases(search.query), search.named.quotes
        matches = [
            _match(page, phrases, highlight(quote, phrases, page.language))
            if (quote := quotes.get(page.id))
            else _match(
                page, phrases, snippet(page.text, () if page.id in quotes else phrases, page.language)
            )
            for page in load_summaries(connection, page_ids, text=True)
        ]
        return _with_judgments(connection, Found(total, matches, notes), copies)


def find_nearest(collection: Collection, criteria: Criteria) -> Found | None:
    """The pages that best answer a query of plain words without matching it; None for any other search."""
    if not is_plain(criteria.query) or criteria.is_ranked:
        return None
    with collection.read() as connection:
        index = Index(connection, collection.name)
        exact = Search(index, criteria)
        if (query := exact.query) is None or exact.named.note:
            return None
        asked = replace(criteria, query="", ask=criteria.query)
        inexact = Search(index, asked)
        inexact.matches = inexact.matches.where(~index.is_match(query))
        ranking = _rank(collection, inexact, asked, wait=False)
        if not ranking:
            return None
        copies = fold_copies(ranking.scores, copy_groups(connection, collection.name))
        return _with_judgments(connection, _answered(connection, ranking, [*copies][:NEAREST], asked), copies)


def matching_ids(collection: Collection, criteria: Criteria, wait: bool = True) -> list[int]:
    """Every page that meets the criteria."""
    with _reading(collection, criteria) as connection:
        search = Search(Index(connection, collection.name), criteria)
        ranking = _rank(collection, search, criteria, wait)
        return sorted(ranking.scores if ranking else search.page_ids())


def count_matches(collection: Collection, criteria: Criteria) -> int:
    """Count the pages that pass the filters and match the query."""
    with _reading(collection, criteria) as connection:
        return Search(Index(connection, collection.name), criteria).count()


def _reading(collection: Collection, criteria: Criteria) -> AbstractContextManager[Connection]:
    if criteria.fields or criteria.values or criteria.cites:
        link_judgments(collection)  # it merges the judges, and an upgrade or a killed crawl has not done it
    return collection.read()


def _rank(collection: Collection, search: Search, criteria: Criteria, wait: bool) -> "Ranking | None":
    if not criteria.is_ranked:
        return None
    # An exact search need not wait for the model's libraries to load.
    from webmine.store.ranking.ranking import rank_by_likeness, rank_by_question

    index = search.index
    if not criteria.ask.strip():
        ranking = rank_by_likeness(collection, index, _examples(index, criteria), search.matches, wait=wait)
    elif criteria.like_page or criteria.like_set:
        raise InputError("Ask a question, or ask for pages like others, but not both at once.")
    else:
        ranking = rank_by_question(
            collection, index, criteria.ask, search.matches, synonyms=search.synonyms, wait=wait
        )
    if criteria.weak:
        ranking.add_weak()
    return ranking


def _answered(
    connection: Connection, ranking: "Ranking", page_ids: Sequence[int], criteria: Criteria
) -> Found:
    passages, terms, matches = ranking.passages(page_ids), ranking.question.terms, []
    answered = any(map(ranking.answers, ranking.grades)) if criteria.ask.strip() else None
    for page in load_summaries(connection, page_ids):
        answers = answered and ranking.answers(page.id)
        match = replace(_match(page, terms, []), score=round(ranking.scores[page.id], 4), answers=answers)
        if passage := passages.get(page.id):
            match = replace(
                match,
                snippet=highlight(" ".join((passage.body or passage.text).split()), terms, page.language),
                passage=passage.text,
                passage_url=passage.url_in(page.url),
                heading=passage.heading,
                position=passage.position,
                speaker=passage.speaker or None,
                paragraph=passage.paragraph or None,
                attribution=attribution_of(connection, page, passage),
            )
        matches.append(match)
    notes = [] if ranking.scores else ["No page has any of the words, or is near them in meaning."]
    notes += filter(None, [ranking.note])
    return Found(len(ranking.scores), matches, notes, None, ranking.by_words, len(ranking.weak), answered)


def _with_judgments(connection: Connection, found: Found, copies: dict[int, list[int]]) -> Found:
    """`copies` has, for each match that is listed, those for which it stands."""
    facts = judgment_facts(connection, {one.page_id: copies.get(one.page_id, []) for one in found.matches})
    folded = sum(map(len, copies.values()))
    notes = [f"Each judgment is listed once; {counted(folded, 'copy is', 'copies are')} not counted."]
    return replace(
        found,
        total=found.total - folded,
        matches=[replace(match, judgment=facts.get(match.page_id)) for match in found.matches],
        notes=found.notes + notes * bool(folded),
    )


def _match(page: Row[Any], phrases: Sequence[Phrase], quoted: list[Piece]) -> Match:
    title = highlight(page.title, phrases, page.language)
    return Match(
        page.id,
        page.url,
        page.site,
        title,
        page.published,
        page.word_count,
        page.duplicate_of,
        quoted,
        page.language,
        gone_at=page.gone_at and datetime.fromtimestamp(int(page.gone_at), UTC),
    )


def _examples(index: Index, criteria: Criteria) -> list[int]:
    connection, collection = index.connection, index.collection
    examples: list[int] = []
    if criteria.like_set:
        examples += sorted(connection.scalars(members_of(connection, collection, criteria.like_set)))
    if criteria.like_page:
        page = find_page(connection, collection, storable(criteria.like_page))
        if page is None:
            raise InputError(f"There is no page {criteria.like_page} in {collection}. Give its stored URL.")
        examples.append(page.id)
    return examples


def _is_telling(query: str) -> bool:
    """Words such as "the" and "of" say nothing of which page is best, and are the slowest to score."""
    return any(not FUNCTION_WORDS.issuperset(phrase.stems) for phrase in wanted_phrases(parse_query(query)))
