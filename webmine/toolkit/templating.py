"""Templates and assets for the report and the app. They are read as resources, since an egg is a zip."""

from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, PrefixLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from webmine.errors import in_app
from webmine.registry import features
from webmine.store.prepared import site_of
from webmine.text.messages.wording import counted, day
from webmine.toolkit.layout import TEMPLATE_FILTERS, is_web_address, outside_link

PLOTLY = "plotly.min.js"
CATEGORY_COLOURS = 12  # --c0 to --c11 in base.css


def _having(folder: str) -> list[str]:
    return [one for one in ("webmine.toolkit", "webmine.web", *features()) if (files(one) / folder).is_dir()]


OPTIONS: dict[str, Any] = {
    # A template is named by its owner's folder and its file, as in `changes/digest.html`.
    "loader": PrefixLoader({one.rpartition(".")[2]: PackageLoader(one) for one in _having("templates")}),
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "undefined": StrictUndefined,
}


@cache
def asset_files() -> dict[str, Traversable]:
    """The files in the `static` folders, by name."""
    return {file.name: file for one in _having("static") for file in (files(one) / "static").iterdir()}


@cache
def asset(name: str) -> str:
    return get_plotlyjs() if name == PLOTLY else asset_files()[name].read_text("utf-8")


def add_filters(environment: Environment) -> Environment:
    environment.filters.update(
        colour=colour_of,
        counted=counted,
        day=day,
        in_app=in_app,
        moment=moment,
        number="{:,}".format,
        share=share,
        site=site_of,
        upload_name=upload_name,
    )
    for filters in TEMPLATE_FILTERS:
        environment.filters.update(filters())
    environment.tests["web_address"] = is_web_address
    return environment


@cache
def file_environment() -> Environment:
    """For files that are read without the workbench, and so have no links to its lists."""
    environment = add_filters(Environment(**OPTIONS))
    no_links = dict.fromkeys(("category_link", "search_link"), lambda *_, **__: None)
    environment.globals.update(no_links, page_link=outside_link)
    return environment


def colour_of(category: int) -> str:
    return f"c{(category - 1) % CATEGORY_COLOURS}"


def share(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.0%}"


def moment(when: datetime | float) -> str:
    """In this machine's time zone."""
    local = (when if isinstance(when, datetime) else datetime.fromtimestamp(when, UTC)).astimezone()
    return f"{day(local)}, {local:%H:%M}"


def upload_name(value: str) -> str:
    """A path or an address as the app shows it: of an upload, only the file's name."""
    is_upload = Path(value).parent.parent.name == "uploads" and not value.lower().startswith("http")
    return unquote(Path(value).name) if is_upload else value
