"""Plotly figures are plain data. charts.js draws them, and fills in the style sheet's colours."""

import html
from collections.abc import Callable
from typing import Any

Figure = dict[str, Any]
PageLink = Callable[[int | None, str], str | None]  # from a page's id and URL to where a click leads


def axes(x_title: str, y_title: str, **x_options: Any) -> dict[str, Any]:
    return {
        "xaxis": {"title": {"text": x_title}, "showgrid": False, **x_options},
        "yaxis": {"title": {"text": y_title}, "rangemode": "tozero"},
    }


def plain(text: str, width: int = 70) -> str:
    """Plotly reads some HTML in its texts."""
    return html.escape(text if len(text) <= width else text[: width - 1].rstrip() + "…", quote=False)
