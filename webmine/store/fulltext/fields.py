"""Which pages have some words in one entry of a field. Words are matched as spelled, without stems."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select

from webmine.pages.metadata.names import entries_of
from webmine.store.prepared import mark_of
from webmine.store.schema import field_words
from webmine.text.tokens import tokenize

LABEL = "label"  # an import's label is filtered as if it were a field
_COMPARED_WORDS, _COUNTED_ROWS = 8, 10_000  # in looking for the rarest word


def index_fields(connection: Connection, stored: Iterable[Row[Any]]) -> None:
    """`stored` has the `id`, `label` and `fields` of pages. They replace what was indexed for these."""
    by_page = {page.id: {*_marks(page.fields), *_marks({LABEL: page.label})} for page in stored}
    connection.execute(delete(field_words).where(field_words.c.page_id.in_(by_page)))
    if rows := [
        {"word": word, "field": field, "entry": entry, "page_id": page_id}
        for page_id, marks in by_page.items()
        for word, field, entry in marks
    ]:
        connection.execute(insert(field_words), rows)


def having_field(connection: Connection, name: str, words: str, *, exactly: bool = False) -> Select[int]:
    """The ids of the pages whose field, or one entry of its list, holds all the words, or equals them.

    Without a name, any field will do. The pages are those of every collection.
    """
    own, other = field_words.c, field_words.alias().c
    found = select(own.page_id).where(own.field == mark_of(name)) if name else select(own.page_id)
    if exactly:
        found = found.where(own.entry == mark_of(words))
    if not (wanted := [mark_of(word) for word in dict.fromkeys(tokenize(words))]):
        return found

    def frequency(word: int) -> int:
        some = found.where(own.word == word).limit(_COUNTED_ROWS).subquery()
        return connection.scalars(select(func.count()).select_from(some)).one()

    if len(wanted) == 1:
        return found.where(own.word == wanted[0])
    rarest = min(wanted[:_COMPARED_WORDS], key=frequency)
    wanted.remove(rarest)
    same_entry = (other[column] == own[column] for column in ("page_id", "field", "entry"))
    held = select(func.count()).where(other.word.in_(wanted), *same_entry).scalar_subquery()
    return found.where(own.word == rarest, held == len(wanted))


def _marks(fields: dict[str, Any]) -> Iterator[tuple[int, int, int]]:
    for name, value in fields.items():
        for entry in entries_of(name, value):
            place = mark_of(name), mark_of(entry)
            yield from ((mark_of(word), *place) for word in {*tokenize(entry)} or {""})
