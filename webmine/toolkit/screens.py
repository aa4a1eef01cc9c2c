"""What every view needs: the store, the chosen collection and taxonomy, and links that keep them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode

from flask import abort, current_app, flash, g, redirect, request, url_for
from werkzeug import Response

from webmine.errors import InputError, in_app
from webmine.store.database import Collection, Store
from webmine.store.pages import collection_sizes
from webmine.store.summaries import crawled_collections

MAX_UPLOAD_BYTES = 100 * 2**20
_LAST_PAGE = 1_000_000
View = TypeVar("View", bound=Callable[..., Any])


@dataclass(frozen=True)
class Paging:
    """Which stretch of a long list is asked for."""

    number: int
    size: int

    @classmethod
    def asked(cls, size: int = 20) -> "Paging":
        return cls(min(max(request.args.get("page", 1, int), 1), _LAST_PAGE), size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def last(self, total: int) -> int:
        return max(math.ceil(total / self.size), 1)


@dataclass(frozen=True)
class MenuEntry:
    """A feature's `views.py` lists these as MENU."""

    group: Literal["Explore", "Understand", "Analyse", "Collection"]
    order: int
    label: str
    endpoint: str
    icon: str
    is_shown: Callable[[], bool] = lambda: True


def store() -> Store:
    return current_app.extensions["store"]


def collections() -> dict[str, int]:
    """Pages by collection, with those whose crawls have read nothing."""
    if "collections" not in g:
        with store().read() as connection:
            sizes = dict.fromkeys(crawled_collections(connection), 0) | collection_sizes(connection)
        g.collections = dict(sorted(sizes.items(), key=lambda entry: entry[0].casefold()))
    return g.collections


def collection() -> Collection:
    """Any text can name a collection, so it travels in the query and not in the path."""
    if "collection" not in g:
        name, known = request.args.get("collection"), collections()
        if name is None and len(known) != 1:
            abort(redirect(f"{request.script_root}/"))
        if name is not None and name not in known:
            abort(404, f"There is no collection {name!r}.")
        g.collection = next(iter(known)) if name is None else name
    return Collection(store(), g.collection)


def taxonomy_name() -> str | None:
    return request.args.get("taxonomy") or None


def without_collection(view: View) -> View:
    """A decorator for a screen that is about no collection, so that links to it name none."""
    vars(view)["is_without_collection"] = True
    return view


def carry_choices(endpoint: str, values: dict[str, Any]) -> None:
    """Links stay with the collection and the taxonomy, unless they name others."""
    is_without = hasattr(current_app.view_functions.get(endpoint), "is_without_collection")
    if "collection" in g and not is_without and "collection" not in values:
        values["collection"] = g.collection
        values.setdefault("taxonomy", taxonomy_name())


def whole_number(name: str, what: str) -> int:
    try:
        return int(request.form[name].replace(",", ""))
    except ValueError:
        raise InputError(f"{what} must be a whole number, not {request.form[name]!r}.") from None


def done(message: str, endpoint: str = "", *, url: str = "", **values: Any) -> Response:
    """The answer to a change: on to a page, named by endpoint or `url`, that says what happened."""
    flash(in_app(message))
    return redirect(url or url_for(endpoint, **values), 303)


def page_link(page_id: int | None, _url: str = "") -> str | None:
    if page_id is None:
        return None
    if "page_prefix" not in g:  # a map has thousands of these, and url_for is slow
        g.page_prefix = url_for(current_app.extensions["page_endpoint"], id="")
    return g.page_prefix.replace("?id=", f"?id={page_id}", 1)


def this_url(**changes: Any) -> str:
    """The current address with some of its query changed; None removes a parameter."""
    query = request.args.to_dict() | changes
    return f"{request.script_root}{request.path}?{urlencode({k: v for k, v in query.items() if v})}"
