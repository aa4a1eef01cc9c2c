"""The part of a crawl's closing step that finds its news."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from webmine.features.changes import absences, recording
from webmine.features.changes.comparing import Comparison, compare
from webmine.features.changes.packing import Wording, unpack_wording
from webmine.features.changes.recording import Closing
from webmine.features.changes.uncompared import wording_of
from webmine.outcomes import NotRead
from webmine.store.database import Store

_BATCH_PAGES = 50

Submit = Callable[..., Future[Comparison]]  # as an executor's `submit`


def note_changes(store: Store, run: Closing, versions: int, submit: Submit) -> int:
    """Write the digest of new, changed and gone pages, and return its id. `versions` is how many to keep."""
    with store.write() as connection:
        digest_id = recording.open_digest(connection, run)
        replaced = recording.replaced_pages(connection, run)
    for start in range(0, len(replaced), _BATCH_PAGES):
        _note_replaced(store, run, digest_id, replaced[start : start + _BATCH_PAGES], versions, submit)
    with store.write() as connection:
        rows = absences.gone_pages(connection, run) + absences.returned_pages(connection, run)
        recording.add_rows(connection, digest_id, rows)
    return digest_id


def _note_replaced(
    store: Store, run: Closing, digest_id: int, page_ids: Sequence[int], versions: int, submit: Submit
) -> None:
    with store.read() as connection:
        pages = [(row, unpack_wording(row.earlier)) for row in recording.load_replaced(connection, page_ids)]
    started = [submit(compare, row.url, old, wording_of(row)) for row, old in pages]
    comparisons = [_result(future, *page) for page, future in zip(pages, started, strict=True)]
    with store.write() as connection:
        changed, unchanged = [], []
        for (row, old), (edits, earlier_text) in zip(pages, comparisons, strict=True):
            if not recording.claim(connection, row.id, row.digest):
                continue
            if edits:
                recording.add_change(connection, digest_id, row.id, row.url, edits, earlier_text)
                recording.keep_version(connection, row.id, old._replace(text=earlier_text), versions)
                changed.append(row.id)
            else:
                unchanged.append(row.id)
        recording.correct_flags(connection, run, changed, changed=True)
        recording.correct_flags(connection, run, unchanged, changed=False)


def _result(future: Future[Comparison], row: Any, old: Wording) -> Comparison:
    try:
        return future.result()
    except NotRead:  # reading the sources took too long, so the stored texts are compared
        return compare(row.url, old._replace(source=None), wording_of(row))
