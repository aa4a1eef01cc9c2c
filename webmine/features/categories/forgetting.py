"""Take the words of removed pages out of the names and terms of categories."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.categories.queries import reading, writing
from webmine.features.categories.taxonomy import Category, Origin
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.text.tokens import tokenize

if TYPE_CHECKING:
    from webmine.features.categories.draft import Draft


def describe_again(collection: Collection, taxonomy_ids: set[int]) -> None:
    """No page changes its category. One that has become empty goes, unless the user made or edited it."""
    with collection.write() as connection:
        heads = [
            head for head in reading.taxonomy_rows(connection, collection.name) if head.id in taxonomy_ids
        ]
        names = [head.name for head in heads if writing.drop_empty_categories(connection, head.id)]
    for name in names:
        from webmine.features.categories.draft import open_draft, revise

        with suppress(InputError):  # too few pages are left to describe
            revise(partial(open_draft, collection, name), _forget_names)
    with collection.write() as connection:
        for head in heads:
            writing.reword_categories(connection, head.id, _HeldWords(connection, collection.name).reworded)


def _forget_names(draft: "Draft") -> None:
    """A name that was made of a word that no page holds any more is made anew."""
    with draft.collection.read() as connection:
        held = _HeldWords(connection, draft.collection.name)
        for category in draft.categories.values():
            if category.units and not (category.named or category.kept or category.name in held):
                category.name = ""


class _HeldWords:
    def __init__(self, connection: Connection, collection: str) -> None:
        index = Index(connection, collection)
        self._is_held = cache(
            lambda word: not (query := index.parse(f'"{word}"')) or reading.matching_pages(index, query, 1)
        )

    def __contains__(self, text: str) -> bool:
        return all(map(self._is_held, filter(str.isalpha, tokenize(text))))

    def reworded(self, category: Category) -> Category:
        """For the categories that could not be described again."""
        is_name_held = category.named or category.origin != Origin.CLUSTERING or category.name in self
        name = category.name if is_name_held else f"Category {category.number}"
        return replace(category, name=name, terms=[term for term in category.terms if term in self])
