"""One collection's full-text index, whichever database holds it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from sqlalchemy import ColumnElement, Connection, Subquery, delete, func, select, update

from webmine.store.database import is_sqlite
from webmine.store.fulltext import words
from webmine.store.fulltext.postgresql import PostgresTerms
from webmine.store.fulltext.sqlite import SqliteTerms
from webmine.store.prepared import Terms
from webmine.store.schema import collection_words, embedded_pages, pages
from webmine.text.matching.query import Phrase, Query, Vocabulary, parse_query
from webmine.text.tokens import stemmer_of


class Index:
    def __init__(self, connection: Connection, collection: str) -> None:
        self.connection = connection
        self.collection = collection
        self._terms = (SqliteTerms if is_sqlite(connection) else PostgresTerms)(connection, collection)

    @cached_property
    def languages(self) -> list[str | None]:
        """The languages of the collection's pages."""
        # A look-up for each language is far quicker than DISTINCT, which reads an entry for each page.
        ours = (
            select(pages.c.language).filter_by(collection=self.collection).order_by(pages.c.language).limit(1)
        )
        found: list[str | None] = list(self.connection.scalars(ours.filter_by(language=None)))
        language = ""
        while language := self.connection.scalar(ours.where(pages.c.language > language)):
            found.append(language)
        return found

    @cached_property
    def size(self) -> int:
        """The number of the collection's pages."""
        return self.connection.scalars(
            select(func.count()).where(pages.c.collection == self.collection)
        ).one()

    def vocabulary(self, synonyms: Mapping[str, Sequence[str]] | None = None) -> Vocabulary:
        return Vocabulary(
            sorted({stemmer_of(language) for language in self.languages or [None]}),
            lambda prefix, stemmer: words.starting_with(self.connection, self.collection, prefix, stemmer),
            synonyms or {},
        )

    def parse(self, text: str) -> Query | None:
        """Read a query in each language of the collection."""
        return parse_query(text, self.vocabulary())

    def matching(self, query: Query) -> Subquery:
        """Rows of `page_id` and `score`; higher is better."""
        return self._terms.matching(query)

    def is_match(self, query: Query) -> ColumnElement[bool]:
        """A condition on the collection's `pages`. It computes no score, so it is much cheaper."""
        return self._terms.is_match(query)

    def count(self, phrase: Phrase) -> int:
        """The number of pages that hold the phrase."""
        return self._terms.count(phrase)

    def add(self, by_page: Mapping[int, Terms]) -> None:
        """Index pages, in place of what was indexed for them. Their vectors will be looked over again."""
        self._terms.add(by_page)
        words.add(self.connection, self.collection, by_page.values())
        self.connection.execute(delete(embedded_pages).where(embedded_pages.c.page_id.in_(by_page)))

    def remove(self, page_ids: Sequence[int]) -> None:
        self._terms.remove(page_ids)

    def purge(self) -> None:
        """Forget the words that only removed pages held. It reads the whole vocabulary."""
        words.keep_only(self.connection, self.collection, self._terms.purge())

    def rename(self, name: str) -> None:
        """Call it when the collection is renamed."""
        self._terms.rename(name)
        self.connection.execute(
            update(collection_words).filter_by(collection=self.collection).values(collection=name)
        )

    def drop(self) -> None:
        """Call it when the collection is deleted."""
        self._terms.drop()
        self.connection.execute(delete(collection_words).filter_by(collection=self.collection))
