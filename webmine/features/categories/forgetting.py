"""Take the words of removed pages out of the names and terms of categories."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, delete, select, update

from webmine.errors import InputError
from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.taxonomies import category_rows, taxonomy_rows
from webmine.features.categories.schema import categories, filings, taxonomy_centres, taxonomy_steps
from webmine.store import packing
from webmine.store.database import Collection, Store
from webmine.store.fulltext.index import Index
from webmine.store.schema import pages
from webmine.text.tokens import tokenize

if TYPE_CHECKING:
    from webmine.features.categories.editing.draft import Draft


def describe_again(collection: Collection, taxonomy_ids: set[int]) -> None:
    """No page changes its category. One that has become empty goes, unless the user made or edited it."""
    with collection.write() as connection:
        heads = [head for head in taxonomy_rows(connection, collection.name) if head.id in taxonomy_ids]
        names = [head.name for head in heads if _drop_empty_categories(connection, head.id)]
    for name in names:
        from webmine.features.categories.editing.draft import open_draft
        from webmine.features.categories.editing.revising import revise

        with suppress(InputError):  # too few pages are left to describe
            revise(
                collection.store,
                partial(open_draft, collection, name),
                partial(_forget_names, collection.store),
            )
    with collection.write() as connection:
        is_found = cache(partial(_is_found, Index(connection, collection.name)))
        for head in heads:
            _forget_words(connection, head.id, is_found)


def taxonomies_holding(connection: Connection, collection: str, urls: set[str]) -> set[int]:
    filed = select(pages.c.url, filings.c.taxonomy_id).join_from(filings, pages)
    rows = connection.execute(filed.where(pages.c.collection == collection, filings.c.part == 0))
    return {taxonomy_id for url, taxonomy_id in rows if url in urls}


def _drop_empty_categories(connection: Connection, taxonomy_id: int) -> bool:
    """Returns whether any page is still filed."""
    changes.claim(connection, taxonomy_id)
    changes.outdate_evaluation(connection, taxonomy_id)
    connection.execute(delete(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id))
    used = select(filings.c.category).filter_by(taxonomy_id=taxonomy_id)
    is_empty = (categories.c.taxonomy_id == taxonomy_id) & categories.c.number.not_in(used)
    connection.execute(delete(categories).where(is_empty, ~categories.c.kept))
    connection.execute(update(categories).where(is_empty).values(terms=[]))
    return connection.scalar(used.limit(1)) is not None


def _forget_names(store: Store, draft: "Draft") -> None:
    """A name that was made of a word that no page holds any more is made anew."""
    used = set(draft.live_labels().tolist())
    with store.read() as connection:
        index = Index(connection, draft.collection)
        for category in draft.categories.values():
            if category.number in used and not (category.named or category.kept):
                words = filter(str.isalpha, tokenize(category.name))
                if not all(_is_found(index, word) for word in words):
                    category.name = ""


def _forget_words(connection: Connection, taxonomy_id: int, is_found: Callable[[str], bool]) -> None:
    """Clean the categories that could not be described again, and those that undo would bring back."""
    for category in category_rows(connection, taxonomy_id):
        it = update(categories).filter_by(taxonomy_id=taxonomy_id, number=category["number"])
        connection.execute(it.values(_wording(category, is_found)))
    for step in connection.execute(select(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id)).all():
        state, summary = json.loads(packing.decompress(step.before)), step.summary
        for category in state["categories"]:
            wording = _wording(category, is_found)
            summary = summary.replace(category["name"], wording["name"])
            category |= wording
        if state["head"]:  # their measures name categories, and count the removed pages
            state["head"] |= {"evaluation": None, "classifier": None}
        it = update(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id, revision=step.revision)
        connection.execute(it.values(summary=summary, before=packing.compress(json.dumps(state).encode())))


def _wording(category: dict[str, Any], is_found: Callable[[str], bool]) -> dict[str, Any]:
    def is_held(text: str) -> bool:
        return all(map(is_found, filter(str.isalpha, tokenize(text))))

    terms = list(filter(is_held, category["terms"]))
    is_name_held = category["named"] or category["origin"] != "clustering" or is_held(category["name"])
    return {"terms": terms, "name": category["name"] if is_name_held else f"Category {category['number']}"}


def _is_found(index: Index, word: str) -> bool:
    query = index.parse(f'"{word}"')
    held = select(pages.c.id).filter_by(collection=index.collection)
    return query is None or bool(index.connection.scalar(held.where(index.is_match(query)).limit(1)))
