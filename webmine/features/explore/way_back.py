"""The list from which a page was opened, so that the page can lead back to it."""

import re
from urllib.parse import parse_qs, urlsplit

from flask import request, url_for

_OWN_PATH = re.compile(r"/(?:\w[\w/]*)?(?:\?[!-~]{0,2000})?")


def way_back() -> str | None:
    """It is taken from the referrer once, and then travels between the views of a page as `back`."""
    given, came_from = request.args.get("back"), urlsplit(request.referrer or "")
    if given is None and came_from.netloc == request.host:
        if came_from.path.startswith(url_for("documents.page").partition("?")[0]):
            given = parse_qs(came_from.query).get("back", [None])[0]
        else:
            given = f"{came_from.path}?{came_from.query}"
    if given and _OWN_PATH.fullmatch(given):
        return given
    return url_for("explore.search", q=query) if (query := request.args.get("q")) else None
