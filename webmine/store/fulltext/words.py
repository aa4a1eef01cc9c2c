"""A collection's words as they are spelled, for `word*` and "did you mean". The index has only stems.

A word stays when its last page changes, so what is found here must still be looked up in the index.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import ARRAY, Connection, Text, bindparam, cast, delete, func, literal, select, true

from webmine.store.database import is_sqlite, upsert
from webmine.store.prepared import Terms
from webmine.store.schema import collection_words
from webmine.text.matching.query import index_terms

_LAST_CHARACTER = "\U0010ffff"


def add(connection: Connection, collection: str, indexed: Iterable[Terms]) -> None:
    by_stemmer: dict[str, set[str]] = defaultdict(set)
    for terms in indexed:
        by_stemmer[terms.stemmer].update(terms.words.split())
    for stemmer, spellings in sorted(by_stemmer.items()):
        ordered = sorted(spellings)  # so that two writers take their locks in one order
        if is_sqlite(connection):
            listed = func.json_each(json.dumps(ordered)).table_valued("value")
        else:
            listed = func.unnest(cast(ordered, ARRAY(Text))).table_valued("value").render_derived()
        # SQLite needs a WHERE to tell this SELECT from the ON CONFLICT that follows.
        rows = select(literal(collection), literal(stemmer), listed.c.value).where(true())
        insert = upsert(connection, collection_words).from_select(["collection", "stemmer", "word"], rows)
        connection.execute(insert.on_conflict_do_nothing())


def keep_only(connection: Connection, collection: str, terms: set[str]) -> None:
    """Delete the words whose stems are not among the index's terms."""
    own = collection_words.c.collection == collection
    joined = select(collection_words.c.stemmer, func.aggregate_strings(collection_words.c.word, " "))
    for stemmer, listed in connection.execute(joined.where(own).group_by(collection_words.c.stemmer)).all():
        spellings = [word for word in listed.split(" ") if word not in terms]
        stems = zip(spellings, index_terms(spellings, stemmer), strict=True)
        if gone := [{"gone": word} for word, stem in stems if stem not in terms]:
            one = delete(collection_words).where(own).filter_by(stemmer=stemmer, word=bindparam("gone"))
            connection.execute(one, gone)


def starting_with(connection: Connection, collection: str, prefix: str, stemmer: str) -> Sequence[str]:
    """Shortest first."""
    word = collection_words.c.word
    found = select(word).filter_by(collection=collection, stemmer=stemmer)
    found = found.where(word >= prefix, word < prefix + _LAST_CHARACTER)
    return connection.scalars(found.order_by(func.length(word), word)).all()


def of_length(connection: Connection, collection: str, shortest: int, longest: int) -> list[str]:
    word = collection_words.c.word
    joined = select(func.aggregate_strings(word, " ")).filter_by(collection=collection)
    return (connection.scalar(joined.where(func.length(word).between(shortest, longest))) or "").split()
