"""Carrying what pipelines changed in an item over to the page that is stored, counted and indexed."""

import math
from datetime import date, datetime
from typing import Any

from itemadapter import ItemAdapter

from webmine.crawling.workers.page_work import prepare_again
from webmine.crawling.workers.pool import WorkerPool
from webmine.crawling.workers.withholding import prepare_edited
from webmine.files.dates import read_date
from webmine.items import PageInProgress
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.store.prepared import digest_of, site_of, storable
from webmine.text.matching.measures import measure_for
from webmine.urls import MAX_URL_LENGTH

EDITABLE = ("url", "title", "published", "text", "fields")


def take_values(page: PageInProgress, returned: Any, pipeline: str) -> None:
    """Copy the values of the item that a pipeline returned in place of the page."""
    if not ItemAdapter.is_item(returned):
        raise TypeError(f"{pipeline}.process_item must return the item or raise DropItem")
    values = ItemAdapter(returned)
    ItemAdapter(page).update({name: values[name] for name in EDITABLE if name in values})
    page.fields = {
        **(page.fields or {}),
        **{name: values[name] for name in values if name not in ItemAdapter(page)},
    }


async def apply_edits(page: PageInProgress, pool: WorkerPool) -> None:
    """Make the visit's page what the item now is. Only a page that was changed is tokenised again."""
    item, visit = ItemAdapter(page), page.visit
    url, title, text = (_text(name, item[name]) for name in ("url", "title", "text"))
    if not url or len(url.encode(errors="replace")) > MAX_URL_LENGTH:
        raise NotRead(Outcome.BAD_ADDRESS, f"the item's url is empty or over {MAX_URL_LENGTH:,} characters")
    prepared, fields = visit.page, as_json(item["fields"] or {})
    edited, pipelines = Document(text, title, fields=fields), prepared.pipelines if prepared else None
    if prepared and text != prepared.text and digest_of(storable(text)) != prepared.digest:
        given = {} if visit.is_announced or text != visit.given.get("text") else visit.given
        prepared = await pool.run(prepare_edited, prepared, url, edited, set(given))
    elif prepared is None or (title, text, fields) != (prepared.title, prepared.text, prepared.fields):
        prepared = await pool.run(prepare_again, prepared, url, edited)
    if not prepared.word_count:
        raise NotRead(Outcome.NO_TEXT, "the pipelines left none")
    if url != prepared.url:
        prepared.url, prepared.site = storable(url), site_of(storable(url))
    prepared.published = as_date(item["published"])
    prepared.label, prepared.pipelines = visit.label or prepared.label, pipelines
    visit.outcome, visit.page = Outcome.OK, prepared
    page.load()
    if visit.measured_text is not None and visit.measured_text != page.text:
        await measure(page, pool)


async def measure(page: PageInProgress, pool: WorkerPool) -> None:
    """Fill in the counts of each of the item's keywords."""
    item = ItemAdapter(page)
    text, keywords = _text("text", item["text"]), item["keywords"]
    measured = await pool.run(measure_for, [entry["keyword"] for entry in keywords], text)
    for entry, counts in zip(keywords, measured, strict=True):
        entry |= counts
    page.visit.measured_text = text


def as_date(value: Any) -> date | None:
    """Raises ValueError for what is no date, or could be either of two."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if not value:
        return None
    try:
        return date.fromisoformat(str(value))
    except ValueError:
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


def _text(name: str, value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value or ""
