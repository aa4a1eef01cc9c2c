"""The states that a search can ask pages to be in. Whatever counts such pages counts them by these."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.categories import Recipe, Scope, filed_in, filed_under, require_head, scope_of, unfiled
from webmine.store.schema import pages


class _Taxonomy(NamedTuple):
    id: int
    scope: Scope  # the pages that it takes


STATES = {
    "originals": "Without copies",
    "copies": "Only copies",
    "undated": "Without a date",
    "filed": "In a category",
    "set-aside": "Set aside",
    "sorted": "In a category or set aside",
    "new": "Not filed yet",
    "waiting": "New or changed since filing",
}
_OF_A_PAGE: dict[str, Scope] = {
    "originals": pages.c.duplicate_of.is_(None),
    "copies": pages.c.duplicate_of.is_not(None),
    "undated": pages.c.published.is_(None),
}
_IN_A_TAXONOMY: dict[str, Callable[[_Taxonomy], Scope]] = {
    "filed": lambda taxonomy: filed_under(taxonomy.id, deleted=False),
    "set-aside": lambda taxonomy: filed_under(taxonomy.id, deleted=True),
    "sorted": lambda taxonomy: filed_in(taxonomy.id),
    "new": lambda taxonomy: taxonomy.scope & ~filed_in(taxonomy.id),
    "waiting": lambda taxonomy: taxonomy.scope & unfiled(taxonomy.id),
}


def in_state(connection: Connection, collection: str, state: str, taxonomy: str | None) -> Scope:
    if state not in STATES:
        raise InputError(f"Pages cannot be only {state!r}. Choose from: {', '.join(STATES)}.")
    if state in _OF_A_PAGE:
        return _OF_A_PAGE[state]
    head = require_head(connection, collection, taxonomy)
    return _IN_A_TAXONOMY[state](_Taxonomy(head.id, scope_of(collection, head.id, Recipe(**head.recipe))))
