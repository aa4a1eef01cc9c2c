"""One self-contained HTML report for a collection."""

import base64
import hashlib
import time
from pathlib import Path

from jinja2 import Environment

from webmine.errors import StoreError
from webmine.features.cases import case_law
from webmine.features.categories import load_taxonomy
from webmine.features.explore import count_languages
from webmine.features.housekeeping import record_copy, report_path
from webmine.features.report import sections
from webmine.files.atomic import atomic_write
from webmine.store.database import Collection
from webmine.store.pages import collection_sizes
from webmine.store.runs import list_runs
from webmine.toolkit.templating import OPTIONS, PLOTLY, add_filters, asset, is_web_address

MAX_KEYWORDS = 1000


def write_report(collection: Collection, path: Path | None = None) -> Path:
    """Write the report, by default into the store's reports folder. No reader sees half of one."""
    if path is None:
        record_copy(collection)
    html = render_report(collection)
    target = path or report_path(collection)
    try:
        with atomic_write(target) as draft:
            draft.write_bytes(html.encode(errors="replace"))
    except OSError as error:
        raise StoreError(f"Cannot write the report {target}: {error.strerror}.") from error
    return target


def render_report(collection: Collection) -> str:
    with collection.read() as connection:
        size = collection_sizes(connection).get(collection.name, 0)
        languages = count_languages(connection, collection.name)
        runs = list_runs(connection, collection.name)
        reading = sections.reading_section(connection, collection.name, _page_link)
        crawl = sections.crawl_section(connection, collection.name, reading.lists if reading else [])
    taxonomy = load_taxonomy(collection)
    topics = (
        sections.topic_section(collection.store, taxonomy, _page_link)
        if taxonomy and taxonomy.categories
        else None
    )
    has_chart = (reading and reading.scatter) or (topics and topics.map) or crawl.harvest
    scripts = [asset(name) for name in ["lists.js", *([PLOTLY, "charts.js"] if has_chart else [])]]
    environment = add_filters(Environment(**OPTIONS))
    environment.globals.update(page_link=_page_link, category_link=_no_link, search_link=_no_link)
    return environment.get_template("report/report.html").render(
        collection=collection.name,
        size=size,
        languages=languages,
        written=time.time(),
        run=runs[0] if runs else None,
        reading=reading,
        max_keywords=MAX_KEYWORDS,
        topics=topics,
        crawl=crawl,
        law=case_law(collection),
        styles=asset("base.css") + asset("report.css"),
        scripts=scripts,
        script_hashes=" ".join(map(_policy_hash, scripts)),
    )


def _page_link(_page_id: int | None, url: str) -> str | None:
    return url if is_web_address(url) else None


def _no_link(*_: object, **__: object) -> None:
    """The app's lists are not in the report."""


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
