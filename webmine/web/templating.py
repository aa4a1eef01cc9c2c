"""Templates and assets for the report and the app. They are read as resources, since an egg is a zip."""

from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from webmine.library.changes.history import HEADINGS
from webmine.library.prepare import site_of
from webmine.library.search.keywords import unit_title
from webmine.text.differences.words import pieces_of, shortened
from webmine.text.messages.wording import counted, day
from webmine.web.uploads import upload_name
from webmine.web.wording import for_browser

PLOTLY = "plotly.min.js"
ASSETS = (PLOTLY, "charts.js", "lists.js", "app.js", "base.css", "app.css", "changes.css", "icon.svg")
CATEGORY_COLOURS = 12  # --c0 to --c11 in base.css
OPTIONS: dict[str, Any] = {
    "loader": PackageLoader("webmine.web"),
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "undefined": StrictUndefined,
}


@cache
def asset(name: str) -> str:
    if name == PLOTLY:
        return get_plotlyjs()
    return (files("webmine.web") / "static" / name).read_text("utf-8")


def add_filters(environment: Environment) -> Environment:
    environment.filters.update(
        colour=colour_of,
        counted=counted,
        day=day,
        for_browser=for_browser,
        moment=moment,
        news_heading=HEADINGS.get,
        number="{:,}".format,
        pieces=pieces_of,
        share=share,
        shortened=shortened,
        site=site_of,
        unit_title=unit_title,
        upload_name=upload_name,
    )
    environment.tests["web_address"] = is_web_address
    return environment


def is_web_address(url: str) -> bool:
    """Only these become links: a stored address may be a file, a row's id or a script."""
    return url.lower().startswith(("http://", "https://")) and bool(site_of(url))


def outside_link(_page_id: int | None, url: str) -> str | None:
    """Where a page's title leads in a file that is read without the workbench."""
    return url if is_web_address(url) else None


def colour_of(category: int) -> str:
    return f"c{(category - 1) % CATEGORY_COLOURS}"


def share(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.0%}"


def moment(when: datetime | float) -> str:
    """In this machine's time zone."""
    local = (when if isinstance(when, datetime) else datetime.fromtimestamp(when, UTC)).astimezone()
    return f"{day(local)}, {local:%H:%M}"
