"""Sort the results of searches into tiers, and store them."""

import logging
from collections.abc import Container, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.advice import advise, describe_parts
from webmine.features.reading_lists.keywords import keyword_key, unit_subject
from webmine.features.reading_lists.local_engine import corpus_for
from webmine.features.reading_lists.results import UNJUDGED, newest, reading_lists, warnings_about
from webmine.features.reading_lists.tiers.density_tiers import density_tiers
from webmine.features.reading_lists.tiers.faults import Candidate
from webmine.features.reading_lists.tiers.impact import METHODS, Tier, Verdict, consensus_tiers, with_passages
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.store.analyses import save_analysis
from webmine.store.database import Collection
from webmine.store.packing import unpack_outline
from webmine.text.fingerprint import near_duplicates
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import ModelNames, Models, load_models

logger = logging.getLogger(__name__)
ANALYSIS = "tiers"
_IMPORTED = "imported"  # files have no site, but those of one manual repeat its menus
_KEYWORDS_A_LOG_LINE = 50


def assign_tiers(
    collection: Collection,
    method: str = METHODS[0],
    max_subjectivity: float | None = None,
    *,
    keys: Container[str] | None = None,
    model_names: ModelNames = ModelNames(),  # noqa: B008
) -> list[str]:
    """Judge the newest search of each of the keyword keys, or of all. Returns warnings for the user."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
    with collection.read() as connection:
        jobs = [
            _SearchToJudge(connection, newest(made), method, max_subjectivity)
            for key, made in queries.histories(connection, collection.name).items()
            if keys is None or key in keys
        ]
    return _judge(collection, jobs, model_names)


def reassign_tiers(collection: Collection) -> list[str]:
    """Judge each list that stands again, with the method and the limit of its own search."""
    with collection.read() as connection:
        standing = [made[0] for made in queries.histories(connection, collection.name).values()]
        jobs = [_SearchToJudge(connection, search, *_settings_of(connection, search)) for search in standing]
    return _judge(collection, jobs, ModelNames())


def _settings_of(connection: Connection, search: Row[Any]) -> tuple[str, float | None]:
    """The method and max_subjectivity of a search. Until it is judged, only its run has them."""
    if search.method:
        return search.method, search.max_subjectivity
    given = queries.run_arguments(connection, search.crawl_id)
    limit = given.get("max_subjectivity")
    return given.get("method", METHODS[0]).lower(), float(limit) if limit else None


class _SearchToJudge:
    def __init__(self, connection: Connection, search: Row[Any], method: str, limit: float | None) -> None:
        self.search, self.method, self.max_subjectivity = search, method, limit
        is_local = search.engine == "local"
        self.source = (
            queries.run_arguments(connection, search.crawl_id).get("source", search.collection)
            if is_local
            else None
        )
        other_names = queries.other_names(connection, search.collection).get(search.keyword_key, ())
        self.query = Query(search.keyword, other_names)
        self.listed = queries.results_to_judge(connection, search.id)
        self.read = [row for row in self.listed if row.page_id and row.outcome in READ_RESULTS]
        self.left_out = _left_out(self.read, limit)
        self.rows = [row for row in self.read if row.rank not in self.left_out]

    def save(self, connection: Connection, verdicts: list[Verdict], **remarks: str | None) -> None:
        changes = [
            UNJUDGED | {"at_rank": rank, "outcome": outcome, "detail": detail}
            for rank, (outcome, detail) in self.left_out.items()
        ]
        for row, verdict in zip(self.rows, verdicts, strict=True):
            change = (
                UNJUDGED | verdict._asdict() | {"at_rank": row.rank, "outcome": Outcome.OK, "detail": None}
            )
            if passage := verdict.passage:
                change.update(
                    passage=passage.text, passage_url=passage.url_in(row.url), passage_heading=passage.heading
                )
            changes.append(change)
        how = {"method": self.method, "max_subjectivity": self.max_subjectivity, **remarks}
        queries.save_judgement(connection, self.search.id, changes, **how)


def _judge(collection: Collection, jobs: list[_SearchToJudge], model_names: ModelNames) -> list[str]:
    """The published density fit is over all keywords' results, and is saved whichever the method."""
    jobs.sort(key=lambda job: job.search.id)
    keys = {job.search.keyword_key for job in jobs}
    with collection.read() as connection:
        units = queries.units(connection, collection.name)
        others = [
            row for row in queries.densities(connection, collection.name) if row.keyword_key not in keys
        ]
    rows = [row for job in jobs for row in job.rows]
    dense, fit = density_tiers([(row.rank, row.density or 0.0) for row in (*rows, *others)])
    by_density = {(row.search_id, row.rank): verdict for row, verdict in zip(rows, dense, strict=False)}
    needs_model = any(job.rows and job.method != "density" for job in jobs)
    models = load_models(model_names) if needs_model else Models()

    @cache
    def stored_text(source: str | None) -> str:
        with collection.read() as connection:
            return queries.sample_text(connection, [collection.name, source or collection.name])

    for number, job in enumerate(jobs, 1):
        keyword, unit = job.search.keyword, unit_subject(units.get(job.search.keyword_key, ""))
        candidates, parts = _candidates(collection, job.rows), dict[str, bool]()
        if job.method == "density":
            verdicts = [_with_caution(by_density[row.search_id, row.rank], row) for row in job.rows]
            verdicts = with_passages(keyword, candidates, verdicts)
        else:
            with collection.read() as connection:
                corpus = corpus_for(connection, job.source, job.query) if job.source else None
                verdicts, parts = consensus_tiers(job.query, candidates, models, unit, corpus)
        if any(verdict.tier is Tier.HIGH or job.method == "density" for verdict in verdicts):
            advice = None
        elif job.listed and not job.read:
            advice = "None of the results could be read. Search again later, or ask for more results."
        elif job.read and not job.rows:
            advice = "Every result was left out as opinion. Raise max_subjectivity."
        else:
            advice = advise(keyword, candidates, verdicts, stored_text(job.source))
        with collection.write() as connection:
            job.save(connection, verdicts, advice=advice, coverage=describe_parts(parts))
        if number % _KEYWORDS_A_LOG_LINE == 0:
            logger.info("Judged the results of %d of %d keywords.", number, len(jobs))
    of_model, method = [models.warning] if models.warning else [], jobs[-1].method if jobs else METHODS[0]
    with collection.write() as connection:
        summary = {"method": method, "model_warnings": of_model, "density_fit": fit and asdict(fit)}
        save_analysis(connection, collection.name, ANALYSIS, summary)
    with collection.read() as connection:
        lists = reading_lists(connection, collection.name)
    return warnings_about([one for one in lists if keyword_key(one.keyword) in keys]) + of_model


def _candidates(collection: Collection, rows: list[Row[Any]]) -> list[Candidate]:
    with collection.read() as connection:
        pages = queries.outlined_pages(connection, [row.page_id for row in rows])
    return [_candidate(row, pages.get(row.page_id)) for row in rows]


def _candidate(row: Row[Any], page: Row[Any] | None) -> Candidate:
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
        page.url,
    )


def _left_out(rows: Sequence[Row[Any]], max_subjectivity: float | None) -> dict[int, tuple[Outcome, str]]:
    """The outcome and its detail for each rank that gets no tier."""
    left_out = {
        row.rank: (Outcome.OPINION, f"subjectivity {row.subjectivity:.2f} is over {max_subjectivity:g}")
        for row in rows
        if max_subjectivity is not None and (row.subjectivity or 0) > max_subjectivity
    }
    others = [row for row in rows if row.rank not in left_out]
    for copy, original in near_duplicates([row.signature for row in others]).items():
        detail = f"nearly the same text as result {others[original].rank}"
        left_out[others[copy].rank] = Outcome.NEAR_DUPLICATE, detail
    return left_out


def _with_caution(verdict: Verdict, row: Row[Any]) -> Verdict:
    return verdict._replace(reason=verdict.reason + " It shows keyword stuffing.") if row.stuffed else verdict
