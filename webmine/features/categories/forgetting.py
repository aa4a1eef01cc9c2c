"""Take the words of removed pages out of the names and terms of categories."""

from collections.abc import Mapping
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

_NOTICEABLE_SHARE = 0.02


def describe_again(collection: Collection, lost: Mapping[int, int]) -> None:
    """`lost` is the number of pages by taxonomy. A few among many only take their own words along.

    No page changes its category. One that has become empty goes, unless the user made or edited it.
    """
    with collection.write() as connection:
        heads = [head for head in reading.taxonomy_rows(connection, collection.name) if head.id in lost]
        held = _HeldWords(connection, collection.name)
        names = [
            head.name
            for head in heads
            if writing.drop_empty_categories(connection, head.id)
            and (
                lost[head.id] >= head.clustered * _NOTICEABLE_SHARE
                or not all(map(held.keeps_name, reading.load_categories(connection, head.id)))
            )
        ]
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

    def keeps_name(self, category: Category) -> bool:
        return category.named or category.origin != Origin.CLUSTERING or category.name in self

    def reworded(self, category: Category) -> Category:
        """For the categories that were not described again."""
        name = category.name if self.keeps_name(category) else f"Category {category.number}"
        return replace(category, name=name, terms=[term for term in category.terms if term in self])
