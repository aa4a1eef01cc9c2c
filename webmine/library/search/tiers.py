"""Sort the results of each keyword's latest search into tiers, and store them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from webmine.errors import InputError
from webmine.mining.density_tiers import density_tiers
from webmine.mining.impact import METHODS, Candidate, Verdict, consensus_tiers
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.store.analyses import save_analysis
from webmine.store.database import Store
from webmine.store.schema import pages, results, searches
from webmine.store.searches import newest_search_ids
from webmine.text.fingerprint import near_duplicates

ANALYSIS = "tiers"
_NAMED_KEYWORDS = 5

_Change = dict[str, Any]


def assign_tiers(
    store: Store, collection: str, method: str = METHODS[0], max_subjectivity: float | None = None
) -> list[str]:
    """Returns warnings for the user. The density fit is saved as an analysis whichever the method."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
    changes: list[_Change] = []
    kept: list[tuple[int, int, float, bool]] = []
    unmentioned, only_opinion = [], []
    with store.read() as connection:
        latest = select(searches.c.id, searches.c.keyword).where(
            searches.c.id.in_(newest_search_ids(collection))
        )
        for search_id, keyword in connection.execute(latest.order_by(searches.c.id)).all():
            read = _read_results(connection, search_id)
            left_out = _left_out(read, max_subjectivity)
            rows = [row for row in read if row.rank not in left_out]
            changes += [_change(search_id, rank, *why) for rank, why in left_out.items()]
            kept += [(search_id, row.rank, row.density or 0.0, row.stuffed) for row in rows]
            if method == "consensus":
                verdicts = consensus_tiers(keyword, _candidates(connection, rows))
                changes += [_tiered(search_id, row.rank, v) for row, v in zip(rows, verdicts, strict=True)]
            if read and not any(row.keyword_count for row in read):
                unmentioned.append(keyword)
            if read and not rows:
                only_opinion.append(keyword)
    verdicts, fit = density_tiers([(rank, density) for _, rank, density, _ in kept])
    if method == "density":
        for (search_id, rank, _, stuffed), verdict in zip(kept, verdicts, strict=True):
            caution = " It shows keyword stuffing." if stuffed else ""
            changes.append(_tiered(search_id, rank, verdict._replace(reason=verdict.reason + caution)))
    warnings = [
        *_warning("No result mentions the keyword {}. Check the spelling, or try other words.", unmentioned),
        *_warning("Every result for {} was left out as opinion. Raise max_subjectivity.", only_opinion),
    ]
    with store.write() as connection:
        _apply(connection, changes)
        summary = {"method": method, "warnings": warnings, "density_fit": fit and asdict(fit)}
        save_analysis(connection, collection, ANALYSIS, summary)
    return warnings


def _read_results(connection: Connection, search_id: int) -> Sequence[Row[Any]]:
    query = select(results, pages.c.signature).join(pages).order_by(results.c.rank)
    return connection.execute(
        query.where(results.c.search_id == search_id, results.c.outcome.in_(READ_RESULTS))
    ).all()


def _left_out(rows: Sequence[Row[Any]], max_subjectivity: float | None) -> dict[int, tuple[Outcome, str]]:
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


def _candidates(connection: Connection, rows: list[Row[Any]]) -> Iterator[Candidate]:
    for row in rows:
        text = connection.scalar(select(pages.c.text).where(pages.c.id == row.page_id))
        yield Candidate(row.rank, row.title, text or "", bool(row.stuffed))


def _change(search_id: int, rank: int, outcome: Outcome, detail: str | None = None) -> _Change:
    values = {"at_search": search_id, "at_rank": rank, "outcome": outcome, "detail": detail}
    return values | dict.fromkeys(Verdict._fields)


def _tiered(search_id: int, rank: int, verdict: Verdict) -> _Change:
    return _change(search_id, rank, Outcome.OK) | verdict._asdict()


def _apply(connection: Connection, changes: list[_Change]) -> None:
    if changes:
        place = results.c.search_id == bindparam("at_search"), results.c.rank == bindparam("at_rank")
        connection.execute(update(results).where(*place), changes)


def _warning(template: str, keywords: list[str]) -> list[str]:
    named = ", ".join(f'"{keyword}"' for keyword in keywords[:_NAMED_KEYWORDS])
    others = f" and {len(keywords) - _NAMED_KEYWORDS} more" if len(keywords) > _NAMED_KEYWORDS else ""
    return [template.format(named + others)] if keywords else []
