"""Templates and assets for the report and the app. They are read as resources, since an egg is a zip."""

from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment, PackageLoader, PrefixLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from webmine.features.changes import HEADINGS
from webmine.features.jobs import upload_name
from webmine.features.reading_lists import unit_title
from webmine.registry import features
from webmine.store.prepared import site_of
from webmine.text.differences.words import pieces_of, shortened
from webmine.text.messages.wording import counted, day
from webmine.toolkit.wording import for_browser

PLOTLY = "plotly.min.js"
CATEGORY_COLOURS = 12  # --c0 to --c11 in base.css


def load_templates(*shell: str) -> PrefixLoader:
    """A template is named by its owner's folder and its file, as in `changes/digest.html`."""
    return PrefixLoader({one.rpartition(".")[2]: PackageLoader(one) for one in _having("templates", shell)})


def _having(folder: str, shell: tuple[str, ...]) -> list[str]:
    return [one for one in ("webmine.toolkit", *features(), *shell) if (files(one) / folder).is_dir()]


OPTIONS: dict[str, Any] = {
    "loader": load_templates(),
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "undefined": StrictUndefined,
}


@cache
def asset_files(*shell: str) -> dict[str, Traversable]:
    """The files in the `static` folders, by name."""
    return {file.name: file for one in _having("static", shell) for file in (files(one) / "static").iterdir()}


@cache
def asset(name: str, *shell: str) -> str:
    return get_plotlyjs() if name == PLOTLY else asset_files(*shell)[name].read_text("utf-8")


def add_filters(environment: Environment) -> Environment:
    environment.filters.update(
        colour=colour_of,
        counted=counted,
        day=day,
        for_browser=for_browser,
        in_app=for_browser,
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
