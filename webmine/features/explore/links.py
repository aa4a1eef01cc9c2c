"""Criteria to a search's address and back. A count links to its pages by the criteria that it counted."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from flask import g, request, url_for

from webmine.features.explore.criteria import Criteria
from webmine.text.matching.query import MAX_CHARACTERS, is_plain

_PARAMETERS = {"query": "q", "page_set": "set", "like_page": "like"} | {
    name: name
    for name in (
        "site", "since", "until", "tier", "category", "taxonomy", "like_set", "ask", "language", "cites"
    )
}  # fmt: skip
# Each of these prefixes is followed by a state or by the name of an attribute.
_ONLY, _IS, _HAS = "only:", "is:", "has:"
_EVERYTHING = Criteria()
_QUESTION_WORD = re.compile(r"(?i)(?:wh(?:o|at|ich|en|ere|y)|how)(?:'s|’s)? \w+ \w")
_OWN_PATH = re.compile(r"/(?:\w[\w/]*)?(?:\?[!-~]{0,2000})?")


def asked_criteria() -> Criteria:
    """Return the criteria that the request's address holds."""
    asked = request.args.get
    field = asked("field", ""), asked("value", "").strip()
    texts = {name: asked(parameter, "") for name, parameter in _PARAMETERS.items()}
    # The form names the text that it was ranking or matching, so a new filter leaves that as it is.
    query = texts["query"]
    is_question = query == asked("ranked") or (_asks(query) and query != asked("exact"))
    if is_question and not (texts["ask"] or texts["like_page"] or texts["like_set"]):
        texts |= {"query": "", "ask": query}
    return Criteria(
        fields=[field] if any(field) else (),
        only=list(_named(_ONLY)),
        values=[*_named(_IS).items(), *((name, "") for name in _named(_HAS))],
        weak=bool(asked("weak")),
        gone=bool(asked("gone")),
        synonyms=None,
        **texts,
    )


def _asks(query: str) -> bool:
    """
    >>> [_asks(query) for query in ("How do tides work", "Is it NOT NULL?", "who wrote*", "what if")]
    [True, True, False, False]
    """
    has_form = len(query) <= MAX_CHARACTERS and _QUESTION_WORD.match(query.lstrip()) and is_plain(query)
    return bool(has_form) or (query.rstrip().endswith(("?", "\uff1f", "\u061f")) and len(query.strip()) > 1)


def search_link(criteria: Criteria = _EVERYTHING, **changes: Any) -> str:
    """Return the address that lists the pages of the criteria, in the taxonomy that is being looked at."""
    criteria = replace(criteria, **changes)
    if "search_path" not in g:  # a chart has thousands of these, and url_for is slow
        g.search_path = url_for("explore.search", collection=None)
    query = {"collection": g.collection, "taxonomy": request.args.get("taxonomy"), "gone": int(criteria.gone)}
    query |= {key: value for name, key in _PARAMETERS.items() if (value := getattr(criteria, name))}
    query |= {"exact": criteria.query} if _asks(criteria.query) else {}
    for name, words in criteria.fields:
        query |= {"field": name, "value": words}
    query |= dict(map(state_parameter, criteria.only))
    query |= dict(value_parameter(*pair) for pair in criteria.values)
    return f"{g.search_path}?{urlencode({name: value for name, value in query.items() if value})}"


def state_parameter(state: str) -> tuple[str, str]:
    return _ONLY + state, "1"


def value_parameter(name: str, value: str) -> tuple[str, str]:
    return (_IS + name, value) if value else (_HAS + name, "1")


def way_back() -> str | None:
    """The list from which a page was opened: from the referrer once, and then from `back`."""
    given, came_from = request.args.get("back"), urlsplit(request.referrer or "")
    if given is None and came_from.netloc == request.host:
        if came_from.path.startswith(url_for("documents.page").partition("?")[0]):
            given = parse_qs(came_from.query).get("back", [None])[0]
        else:
            given = f"{came_from.path}?{came_from.query}"
    if given and _OWN_PATH.fullmatch(given):
        return given
    return url_for("explore.search", q=query) if (query := request.args.get("q")) else None


def _named(prefix: str) -> Mapping[str, str]:
    given = request.args.items()
    return {name.removeprefix(prefix): value for name, value in given if name.startswith(prefix) and value}
