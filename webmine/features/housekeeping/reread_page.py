"""What a worker process does to read one stored source again."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from webmine.outcomes import NotRead
from webmine.pages.document import Document, Keep
from webmine.pages.judgments.fields import DERIVED_FIELDS, is_judgment
from webmine.pages.sources import ReadingOptions, checksums, failures_as_not_read, read_source
from webmine.store.prepared import CAPTURED_AT, PreparedPage, Source, digest_of, prepare_page, storable

EDITED = "changed by a pipeline after it was read"


class StoredPage(NamedTuple):
    id: int
    title: str
    published: date | None
    text: str
    fields: dict[str, Any]
    digest: str
    word_count: int
    stored_at: float


@dataclass
class Rereading:
    url: str
    source: Source
    options: ReadingOptions  # those of its crawl or import
    keep: Keep | None  # what the user now asks for instead
    stored: StoredPage | None  # None for a scan


def reread_page(job: Rereading) -> tuple[PreparedPage, dict[str, Any]]:
    """The page, without the source that is stored already, and the record of this reading.

    Raises NotRead when the stored page should stay as it is.
    """
    before, stored = job.source.reading or {}, job.stored
    with failures_as_not_read():
        changed = _set_by_user(stored, before) if stored else {}
        keep = job.keep or before.get("keep") or job.options.keep
        # An imported file is read without its address, whose folders would pass for a date.
        place = job.source.body, "" if job.url.startswith("file:") else job.url, job.source.content_type
        document = read_source(*place, replace(job.options, keep=keep))
        if document.problem:
            raise document.problem
        record = document.reading or {}
        if stored:
            _carry_over(stored, document, before, changed)
        page = prepare_page(document, job.url)
        record |= {"options": job.options.as_json(), "crawl_digest": page.digest}
        if CAPTURED_AT in before:
            record[CAPTURED_AT] = before[CAPTURED_AT]
        if keep != job.options.keep:
            # The next crawl reads with its own options, and must find the digest that it expects.
            as_crawled = read_source(*place, job.options).text
            record |= {"keep": keep, "crawl_digest": digest_of(storable(as_crawled))}
        return page, record


def _set_by_user(stored: StoredPage, record: dict[str, Any]) -> dict[str, Any]:
    """The title and date, if they are not as they were read. Raises NotRead if the text is not."""
    now, then = checksums(stored), record.get("checksums")
    if not then:
        return {}
    if now["text"] != then["text"] and digest_of(stored.text) == stored.digest:
        raise NotRead(EDITED)
    return {name: getattr(stored, name) for name in ("title", "published") if now[name] != then[name]}


def _carry_over(
    stored: StoredPage, document: Document, record: dict[str, Any], changed: dict[str, Any]
) -> None:
    """Keep the user's own title, date and fields. A field that the user took out stays out."""
    document.title = changed.get("title", document.title or stored.title)
    document.published = changed.get("published", document.published)
    if "checksums" not in record:
        kept = {name: value for name, value in stored.fields.items() if name not in DERIVED_FIELDS}
        document.fields = (kept if is_judgment(document.fields) else stored.fields) | document.fields
        return
    now, then = checksums(stored)["fields"], record["checksums"]["fields"]
    read = {name: value for name, value in document.fields.items() if name in now or name not in then}
    own = {name: value for name, value in stored.fields.items() if now[name] != then.get(name)}
    document.fields = read | own
