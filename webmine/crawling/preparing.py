"""Keeping a page's form for the store in step with the item, which is the only truth about the page."""

import math
from datetime import date, datetime
from typing import Any

from itemadapter import ItemAdapter

from webmine.crawling.run import Run
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_work import prepare_again
from webmine.crawling.workers.withholding import prepare_edited
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.judgments.fields import is_judgment
from webmine.store.prepared import SEARCHED_FIELDS, PreparedPage, digest_of, site_of, storable
from webmine.text.matching.density import measure_for
from webmine.urls import MAX_URL_LENGTH


async def prepare(visit: Visit, run: Run) -> None:
    """The worker that read the page has prepared it too, so only one that was changed is tokenised again."""
    url, title, text = (_text(visit, name) for name in ("url", "title", "text"))
    if not url or len(url.encode(errors="replace")) > MAX_URL_LENGTH:
        raise NotRead(Outcome.BAD_ADDRESS, f"the item's url is empty or over {MAX_URL_LENGTH:,} characters")
    prepared, edited = visit.prepared, Document(text, title, fields=as_json(visit.fields or {}))
    if prepared and text != prepared.text and digest_of(storable(text)) != prepared.digest:
        given = {} if visit.is_announced or text != visit.given.get("text") else visit.given
        prepared = await run.pool.run(prepare_edited, prepared, url, edited, set(given))
    elif prepared and _is_indexed_alike(prepared, edited):
        prepared.fields = edited.fields
    else:
        prepared = await run.pool.run(prepare_again, prepared, url, edited)
    if not prepared.word_count:
        raise NotRead(Outcome.NO_TEXT, "the pipelines left none")
    if url != prepared.url:
        prepared.url, prepared.site = storable(url), site_of(storable(url))
    prepared.published = as_date(visit.published)
    prepared.label, prepared.pipelines = visit.label or prepared.label, run.code_mark
    visit.outcome = Outcome.OK
    visit.take(prepared)
    if visit.measured_text not in (None, visit.text):
        await count_keywords(visit, run)


def _is_indexed_alike(prepared: PreparedPage, edited: Document) -> bool:
    old, new = prepared.fields, edited.fields
    if (prepared.title, prepared.text) != (edited.title, edited.text):
        return False
    if is_judgment(old) or is_judgment(new):  # whose citations depend on its fields
        return old == new
    return all(old.get(name) == new.get(name) for name in SEARCHED_FIELDS)


async def count_keywords(visit: Visit, run: Run) -> None:
    text = _text(visit, "text")
    measured = await run.pool.run(measure_for, [entry["keyword"] for entry in visit.keywords], text)
    for entry, counts in zip(visit.keywords, measured, strict=True):
        entry |= counts
    visit.measured_text = text


def as_date(value: Any) -> date | None:
    """Raises ValueError for what is no date, or could be either of two."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if not value:
        return None
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        from webmine.files.dates import read_date  # which only a date of the user's own needs

        if day := read_date(str(value)).in_order(None):
            return day
    raise ValueError(f"published must be a date such as 2024-01-31, not {value!r}")


def as_json(value: Any) -> Any:
    """The value as both databases can keep it. What JSON has no form for becomes text."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(entry) for entry in value]
    if ItemAdapter.is_item(value):
        return {storable(str(name)): as_json(entry) for name, entry in ItemAdapter(value).items()}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, int | float) else storable(str(value))


def _text(visit: Visit, name: str) -> str:
    if (value := visit[name]) is not None and not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value or ""
