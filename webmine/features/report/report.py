"""One self-contained HTML report for a collection."""

import base64
import hashlib
import time
from pathlib import Path

from webmine.features.housekeeping import record_copy, report_path
from webmine.files.atomic import save_file
from webmine.store.database import Collection
from webmine.store.pages import collection_sizes
from webmine.store.runs import list_runs
from webmine.store.summaries import count_languages
from webmine.toolkit.layout import REPORT_SECTIONS
from webmine.toolkit.templating import PLOTLY, asset, file_environment


def write_report(collection: Collection, path: Path | None = None) -> Path:
    """Write the report, by default into the store's reports folder. No reader sees half of one."""
    if path is None:
        record_copy(collection)
    target = path or report_path(collection)
    return save_file(target, render_report(collection).encode(errors="replace"), f"the report {target}")


def render_report(collection: Collection) -> str:
    with collection.read() as connection:
        size = collection_sizes(connection).get(collection.name, 0)
        languages = count_languages(connection, collection.name)
        runs = list_runs(connection, collection.name)
    environment = file_environment()
    sections = [section for sections_of in REPORT_SECTIONS for section in sections_of(collection)]
    bodies = {one.anchor: environment.get_template(one.template).render(one._asdict()) for one in sections}
    totals: dict[str, int | str] = {"page read" if size == 1 else "pages read": size}
    for section in sections:
        totals.update(section.figures)
    has_chart = any('<div class="chart' in body for body in bodies.values())
    scripts = [asset(name) for name in ["lists.js", *([PLOTLY, "charts.js"] if has_chart else [])]]
    return environment.get_template("report/report.html").render(
        collection=collection.name,
        size=size,
        languages=languages,
        written=time.time(),
        run=runs[0] if runs else None,
        sections=sections,
        bodies=bodies,
        totals=[(name, value if isinstance(value, str) else f"{value:,}") for name, value in totals.items()],
        styles=asset("base.css") + asset("report.css"),
        scripts=scripts,
        script_hashes=" ".join(map(_policy_hash, scripts)),
    )


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
