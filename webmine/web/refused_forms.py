"""Show a refused form again with what was typed. This serves every POST form, with no help from its view."""

import secrets
from collections import deque
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from flask import Response, request, session
from selectolax.lexbor import LexborHTMLParser, LexborNode

_MOST_KEPT = 20
_COOKIE_KEY = "refused"
_NEVER_FILLED = ("hidden", "file", "password", "submit")


class _Typed(NamedTuple):
    action: str
    values: dict[str, list[str]]


class RefusedForms:
    """What was typed waits here for the next page, since a pasted syllabus is too large for a cookie."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, _Typed]] = deque(maxlen=_MOST_KEPT)

    def keep(self) -> None:
        """Keep the values of the form that is being refused."""
        session[_COOKIE_KEY] = key = secrets.token_hex()
        self._waiting.append((key, _Typed(request.url, request.form.to_dict(flat=False))))

    def refill(self, response: Response) -> Response:
        """Put the kept values into their form, if this is the page that follows the refusal."""
        if request.method != "GET" or response.mimetype != "text/html" or _COOKIE_KEY not in session:
            return response
        typed = dict(self._waiting.copy()).get(session.pop(_COOKIE_KEY))
        if typed and not response.direct_passthrough:
            page = LexborHTMLParser(response.get_data(as_text=True))
            if form := next((form for form in page.css("form[method=post]") if _sent(form, typed)), None):
                _fill(form, typed.values)
                response.set_data(page.html or "")
        return response


def _sent(form: LexborNode, typed: _Typed) -> bool:
    """Whether the values came from this form. Forms with one action differ in their hidden fields."""
    actions = [form.attrs.get("action"), *(button.attrs["formaction"] for button in form.css("[formaction]"))]
    return _target(typed.action) in [_target(action or request.url) for action in actions] and all(
        (field.attrs.get("value") or "") in typed.values.get(field.attrs.get("name") or "", ())
        for field in form.css("input[type=hidden]")
    )


def _target(url: str) -> tuple[str, list[tuple[str, str]]]:
    parts = urlsplit(url)
    return unquote(parts.path), sorted(parse_qsl(parts.query))


def _fill(form: LexborNode, values: dict[str, list[str]]) -> None:
    unused = {name: iter(given) for name, given in values.items()}  # several fields may share a name
    for field in form.css("input[name], textarea[name], select[name]"):
        name, kind = field.attrs["name"] or "", field.attrs.get("type")
        if kind in ("checkbox", "radio"):
            _switch(field, "checked", (field.attrs.get("value") or "on") in values.get(name, ()))
        elif kind not in _NEVER_FILLED and (value := next(unused.get(name, iter(())), None)) is not None:
            _set_value(field, value)
            if value:
                _unfold_around(field)
    _unfold_around(form)


def _set_value(field: LexborNode, value: str) -> None:
    if field.tag == "select":
        for option in field.css("option"):
            own = (option.attrs["value"] or "") if "value" in option.attrs else option.text(strip=True)
            _switch(option, "selected", own == value)
    elif field.tag == "textarea":
        field.inner_html = ""
        field.insert_child(value)  # a string goes in as text
    else:
        field.attrs["value"] = value


def _switch(node: LexborNode, attribute: str, is_on: bool) -> None:
    if is_on:
        node.attrs[attribute] = ""
    elif attribute in node.attrs:
        del node.attrs[attribute]


def _unfold_around(node: LexborNode | None) -> None:
    while node and (node := node.parent):
        if node.tag == "details":
            node.attrs["open"] = ""
