"""The steps that find a crawl's news as it closes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from more_itertools import chunked
from sqlalchemy import Connection

from webmine.features.changes.comparing import Comparison, Wording, compare, compare_stored
from webmine.features.changes.news import Digest, NewsKind
from webmine.features.changes.queries import closing
from webmine.features.changes.queries.closing import Closing
from webmine.features.changes.queries.reading import load_digest
from webmine.features.changes.queries.saving import unpack_wording, wording_of
from webmine.features.reading_lists import ReadingList, Result, Tier, keyword_key, reading_lists
from webmine.outcomes import NotRead

_BATCH_PAGES = 50

Submit = Callable[..., Future[Comparison]]  # as an executor's `submit`


def note_changes(run: Closing, versions: int, submit: Submit) -> None:
    """Write the digest of new, changed and gone pages. `versions` is how many to keep."""
    with run.collection.write() as connection:
        digest_id = closing.open_digest(connection, run)
        replaced = closing.replaced_pages(connection, run)
    for page_ids in chunked(replaced, _BATCH_PAGES):
        _note_replaced(run, digest_id, page_ids, versions, submit)
    with run.collection.write() as connection:
        closing.note_absences(connection, run, digest_id)


def finish_digest(run: Closing, failure: str | None) -> Digest | None:
    """Add what is known only after the ranking. Return the digest with its counts, if the run has one."""
    with run.collection.write() as connection:
        if (digest_id := closing.end_digest(connection, run, failure)) is None:
            return None
        _note_tier_moves(connection, run, digest_id)
        return load_digest(connection, digest_id, 0)


def _note_replaced(
    run: Closing, digest_id: int, page_ids: Sequence[int], versions: int, submit: Submit
) -> None:
    with run.collection.read() as connection:
        pages = [(row, unpack_wording(row.earlier)) for row in closing.load_replaced(connection, page_ids)]
    started = [submit(compare, row.url, old, wording_of(row)) for row, old in pages]
    comparisons = [_result(future, *page) for page, future in zip(pages, started, strict=True)]
    with run.collection.write() as connection:
        claimed: dict[bool, list[int]] = {True: [], False: []}  # by whether they have changed
        for (row, old), (edits, earlier_text) in zip(pages, comparisons, strict=True):
            if closing.claim(connection, row.id, row.digest):
                claimed[bool(edits)].append(row.id)
                if edits:
                    closing.add_change(connection, digest_id, row.id, row.url, edits, earlier_text)
                    closing.keep_version(connection, row.id, old._replace(text=earlier_text), versions)
        for changed, ids in claimed.items():
            closing.correct_flags(connection, run, ids, changed=changed)


def _result(future: Future[Comparison], row: Any, old: Wording) -> Comparison:
    try:
        return future.result()
    except NotRead:  # reading the sources took too long
        return compare_stored(row.url, old, wording_of(row))


def _note_tier_moves(connection: Connection, run: Closing, digest_id: int) -> None:
    if not (keys := closing.comparable_keywords(connection, run)):
        return
    told = closing.moves_told(connection, run)
    rows: list[dict[str, Any]] = [
        {"kind": kind, "keyword": one.keyword, "url": result.url, "page_id": result.page_id, "detail": detail}
        for one in reading_lists(connection, run.collection.name)
        if keyword_key(one.keyword) in keys and one.previous_at
        for kind, result, detail in _moves(one)
        if (kind, one.keyword, result.url) not in told
    ]
    closing.add_rows(connection, digest_id, rows)


def _moves(found: ReadingList) -> Iterator[tuple[NewsKind, Result, str]]:
    for result in found.results:
        was_high, is_high = result.previous_tier == Tier.HIGH, result.tier == Tier.HIGH
        if result.is_chosen or was_high == is_high:
            continue
        if is_high:
            was = f"was {result.previous_tier}" if result.previous_tier else "had no tier"
            yield NewsKind.ENTERED, result, was if result.previous_rank else "a new result"
        else:
            yield NewsKind.LEFT, result, f"now {result.tier or result.outcome}"
    for result in found.dropped:
        if result.tier == Tier.HIGH:
            yield NewsKind.LEFT, result, "no longer a result"
