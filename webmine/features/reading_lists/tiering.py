"""Sort the results of searches into tiers, and store them."""

import logging
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, bindparam, func, select, update

from webmine.errors import InputError
from webmine.features.reading_lists.advice import advise, stored_words
from webmine.features.reading_lists.keywords import keyword_key, unit_subject
from webmine.features.reading_lists.queries.searches import latest_search_ids, newest_search_ids
from webmine.features.reading_lists.queries.syllabus import units
from webmine.features.reading_lists.results import reading_lists, warnings_about
from webmine.features.reading_lists.tiers.density_tiers import density_tiers
from webmine.features.reading_lists.tiers.evidence import Candidate
from webmine.features.reading_lists.tiers.impact import METHODS, Tier, Verdict, consensus_tiers, with_passages
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.store.analyses import save_analysis
from webmine.store.database import Collection, Store
from webmine.store.packing import unpack_outline
from webmine.store.ranking.vectors import vectors_of
from webmine.store.schema import page_parts, pages, results, runs, searches
from webmine.text.fingerprint import near_duplicates
from webmine.text.meaning.model import Loaded, load_model

logger = logging.getLogger(__name__)
ANALYSIS = "tiers"
_IMPORTED = "imported"  # files have no site, but those of one manual repeat its menus
_KEYWORDS_A_LOG_LINE = 50
_UNJUDGED = dict.fromkeys(("tier", "score", "reason", "passage", "passage_url", "passage_heading", "minutes"))
_Row = Row[*tuple[Any, ...]]


def assign_tiers(
    collection: Collection,
    method: str = METHODS[0],
    max_subjectivity: float | None = None,
    *,
    keys: Container[str] | None = None,
    model: str | None = None,
    source: str | None = None,
) -> list[str]:
    """Judge the newest search of each of the keyword keys, or of all. Returns warnings for the user.

    `model` names the embedding model, and `source` a collection whose words may correct a spelling.
    """
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
    with collection.read() as connection:
        newest = connection.execute(
            select(searches).where(searches.c.id.in_(newest_search_ids(collection.name)))
        )
        jobs = [
            _SearchToJudge(connection, search, method, max_subjectivity)
            for search in newest.all()
            if keys is None or search.keyword_key in keys
        ]
    return _Judge(collection.store, collection.name, model, source).judge(jobs)


def reassign_tiers(collection: Collection) -> list[str]:
    """Judge each list that stands again, with the method and the limit of its own search."""
    with collection.read() as connection:
        standing = connection.execute(
            select(searches).where(searches.c.id.in_(latest_search_ids(collection.name)))
        )
        jobs = [
            _SearchToJudge(connection, search, *_settings_of(connection, search)) for search in standing.all()
        ]
    return _Judge(collection.store, collection.name).judge(jobs)


def _settings_of(connection: Connection, search: _Row) -> tuple[str, float | None]:
    """The method and max_subjectivity of a search. The first release kept them only with the run."""
    if search.method:
        return search.method, search.max_subjectivity
    latest = select(runs.c.arguments).where(runs.c.crawl_id == search.crawl_id).order_by(runs.c.id.desc())
    given = (search.crawl_id and connection.scalar(latest.limit(1))) or {}
    limit = given.get("max_subjectivity")
    return given.get("method", METHODS[0]).lower(), float(limit) if limit else None


class _SearchToJudge:
    """One search to judge, with its results that were read."""

    def __init__(self, connection: Connection, search: _Row, method: str, limit: float | None) -> None:
        self.search, self.method, self.max_subjectivity = search, method, limit
        measures = results.c["rank", "url", "title", "page_id", "keyword_count", "density", "stuffed"]
        query = (
            select(*measures, results.c.subjectivity, pages.c.signature).join(pages).order_by(results.c.rank)
        )
        self.read = connection.execute(
            query.where(results.c.search_id == search.id, results.c.outcome.in_(READ_RESULTS))
        ).all()
        self.listed = connection.scalar(select(func.count()).where(results.c.search_id == search.id))
        self.advice: str | None = None
        self.left_out = _left_out(self.read, limit)
        self.rows = [row for row in self.read if row.rank not in self.left_out]


class _Judge:
    def __init__(
        self, store: Store, collection: str, model: str | None = None, source: str | None = None
    ) -> None:
        self._store, self._collection, self._model_name, self._source = store, collection, model, source
        self._loaded: Loaded | None = None
        with store.read() as connection:
            self._units = units(connection, collection)

    def judge(self, jobs: list[_SearchToJudge]) -> list[str]:
        """The density fit is saved as an analysis whichever the method."""
        jobs.sort(key=lambda job: job.search.id)
        points = {
            (job.search.id, row.rank): (row.rank, row.density or 0.0) for job in jobs for row in job.rows
        }
        dense, fit = density_tiers([*points.values(), *self._other_points(jobs)])
        by_density = dict(zip(points, dense, strict=False))
        for number, job in enumerate(jobs, 1):
            candidates = self._candidates(job.rows)
            if job.method == "density":
                verdicts = [_with_caution(by_density[job.search.id, row.rank], row) for row in job.rows]
                verdicts = with_passages(job.search.keyword, candidates, verdicts)
            else:
                verdicts = self._by_consensus(job, candidates)
            job.advice = self._advice(job, candidates, verdicts)
            with self._store.write() as connection:
                _save(connection, job, verdicts)
            if number % _KEYWORDS_A_LOG_LINE == 0:
                logger.info("Judged the results of %d of %d keywords.", number, len(jobs))
        of_model = [self._loaded.warning] if self._loaded and self._loaded.warning else []
        method = jobs[-1].method if jobs else METHODS[0]
        with self._store.write() as connection:
            summary = {"method": method, "model_warnings": of_model, "density_fit": fit and asdict(fit)}
            save_analysis(connection, self._collection, ANALYSIS, summary)
        keys = {job.search.keyword_key for job in jobs}
        with self._store.read() as connection:
            lists = reading_lists(connection, self._collection)
        return warnings_about([one for one in lists if keyword_key(one.keyword) in keys]) + of_model

    def _other_points(self, jobs: list[_SearchToJudge]) -> list[tuple[int, float]]:
        """The rank and density of the other keywords' results: the published fit is over all of them."""
        judged = {job.search.keyword_key for job in jobs}
        query = select(searches.c.keyword_key, results.c.rank, results.c.density).join_from(results, searches)
        query = query.where(
            searches.c.id.in_(latest_search_ids(self._collection)), results.c.tier.is_not(None)
        )
        with self._store.read() as connection:
            return [
                (rank, density or 0.0)
                for key, rank, density in connection.execute(query)
                if key not in judged
            ]

    def _candidates(self, rows: list[_Row]) -> list[Candidate]:
        query = select(*pages.c["id", "title", "text", "site", "language"], page_parts.c.outline).outerjoin(
            page_parts
        )
        with self._store.read() as connection:
            found = connection.execute(query.where(pages.c.id.in_([row.page_id for row in rows])))
            page_of = {page.id: page for page in found}
        return [_candidate(row, page_of.get(row.page_id)) for row in rows]

    def _by_consensus(self, job: _SearchToJudge, candidates: list[Candidate]) -> list[Verdict]:
        if not candidates:
            return []
        self._loaded = load_model(self._model_name)
        if (model := self._loaded.model) is None:
            return consensus_tiers(job.search.keyword, candidates, unit=self._unit(job))

        def embed(texts: list[tuple[int, str]]) -> np.ndarray:
            return vectors_of(
                self._store, model, [(job.rows[number].page_id, text) for number, text in texts]
            )

        return consensus_tiers(job.search.keyword, candidates, model, embed, self._unit(job))

    def _advice(
        self, job: _SearchToJudge, candidates: list[Candidate], verdicts: list[Verdict]
    ) -> str | None:
        if any(verdict.tier is Tier.HIGH for verdict in verdicts) or (verdicts and job.method == "density"):
            return None
        if job.listed and not job.read:
            return "None of the results could be read. Search again later, or ask for more results."
        if job.read and not job.rows:
            return "Every result was left out as opinion. Raise max_subjectivity."
        texts = (f"{candidate.title}\n{candidate.text}" for candidate in candidates)
        return advise(job.search.keyword, self._unit(job), texts, self._stored_words)

    def _unit(self, job: _SearchToJudge) -> str:
        return unit_subject(self._units.get(job.search.keyword_key, ""))

    @cached_property
    def _stored_words(self) -> Counter[str]:
        with self._store.read() as connection:
            return stored_words(connection, [self._collection, self._source or self._collection])


def _candidate(row: _Row, page: _Row | None) -> Candidate:
    if page is None:  # it was deleted a moment ago
        return Candidate(row.rank, row.title, "")
    return Candidate(
        row.rank,
        page.title or row.title,
        page.text,
        bool(row.stuffed),
        unpack_outline(page.outline),
        page.site or _IMPORTED,
        page.language,
        row.keyword_count,
    )


def _left_out(rows: Sequence[_Row], max_subjectivity: float | None) -> dict[int, tuple[Outcome, str]]:
    """The outcome and its detail for each rank that gets no tier."""
    left_out = {
        row.rank: (Outcome.OPINION, f"subjectivity {row.subjectivity:.2f} is over {max_subjectivity:g}")
        for row in rows
        if max_subjectivity is not None and (row.subjectivity or 0) > max_subjectivity
    }
    others = [row for row in rows if row.rank not in left_out]
    for copy, original in near_duplicates([row.signature for row in others]).items():
        left_out[others[copy].rank] = (
            Outcome.NEAR_DUPLICATE,
            f"nearly the same text as result {others[original].rank}",
        )
    return left_out


def _with_caution(verdict: Verdict, row: _Row) -> Verdict:
    return verdict._replace(reason=verdict.reason + " It shows keyword stuffing.") if row.stuffed else verdict


def _save(connection: Connection, job: _SearchToJudge, verdicts: list[Verdict]) -> None:
    changes = [
        _UNJUDGED | {"at_rank": rank, "outcome": outcome, "detail": detail}
        for rank, (outcome, detail) in job.left_out.items()
    ]
    for row, verdict in zip(job.rows, verdicts, strict=True):
        change = _UNJUDGED | verdict._asdict() | {"at_rank": row.rank, "outcome": Outcome.OK, "detail": None}
        if passage := verdict.passage:
            change.update(
                passage=passage.text, passage_url=passage.url_in(row.url), passage_heading=passage.heading
            )
        changes.append(change)
    if changes:
        place = results.c.search_id == job.search.id, results.c.rank == bindparam("at_rank")
        connection.execute(update(results).where(*place), changes)
    settings = {"method": job.method, "max_subjectivity": job.max_subjectivity, "advice": job.advice}
    connection.execute(update(searches).where(searches.c.id == job.search.id), settings)
