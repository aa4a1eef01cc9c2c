"""Take the words of removed pages out of the names and terms of categories."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, select, update

from webmine.errors import InputError
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.schema import pages
from webmine.store.taxonomy import taxonomy_changes as changes
from webmine.store.taxonomy.schema import categories, filings
from webmine.store.taxonomy.taxonomies import taxonomy_rows
from webmine.text.tokens import tokenize

if TYPE_CHECKING:
    from webmine.library.taxonomy.editing.draft import Draft


def describe_again(store: Store, collection: str, taxonomy_ids: set[int]) -> None:
    """No page changes its category. One that has become empty goes, unless the user made or edited it."""
    with store.write() as connection:
        heads = [head for head in taxonomy_rows(connection, collection) if head.id in taxonomy_ids]
        names = [head.name for head in heads if _drop_empty_categories(connection, head.id)]
    for name in names:
        from webmine.library.taxonomy.editing.draft import open_draft
        from webmine.library.taxonomy.editing.revising import revise

        with suppress(InputError):  # too few pages are left to describe
            revise(store, partial(open_draft, store, collection, name), partial(_forget_names, store))


def taxonomies_holding(connection: Connection, collection: str, urls: set[str]) -> set[int]:
    filed = select(pages.c.url, filings.c.taxonomy_id).join_from(filings, pages)
    rows = connection.execute(filed.where(pages.c.collection == collection, filings.c.part == 0))
    return {taxonomy_id for url, taxonomy_id in rows if url in urls}


def _drop_empty_categories(connection: Connection, taxonomy_id: int) -> bool:
    """Returns whether any page is still filed."""
    changes.claim(connection, taxonomy_id)
    changes.outdate_evaluation(connection, taxonomy_id)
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


def _is_found(index: Index, word: str) -> bool:
    query = index.parse(f'"{word}"')
    held = select(pages.c.id).filter_by(collection=index.collection)
    return query is None or bool(index.connection.scalar(held.where(index.is_match(query)).limit(1)))
