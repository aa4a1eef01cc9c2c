"""The vectors of all passages of a collection: made on first need, and held in memory for an exact scan."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, Row, delete, func, select

from webmine.errors import Hint, Message
from webmine.store.database import Collection, Store, now, replace_into
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.ranking.vectors import text_digest, vectors_of
from webmine.store.schema import embedded_pages, page_parts, pages, passage_vectors
from webmine.text.meaning.model import Model, load_model
from webmine.text.messages.progress import progress_bar
from webmine.text.passages import cut_passages

logger = logging.getLogger(__name__)
_PAGES_AT_ONCE, _PASSAGES_AT_ONCE = 50, 100
_ROWS_AT_ONCE = 512  # as floats, they stay in the processor's cache
_PATIENCE_SECONDS = 3.0  # for which the question that starts a thread waits: a few pages need no more
_NEARLY_ALL = 0.95  # of the pages: enough to rank by meaning while a crawl adds more


@dataclass(frozen=True)
class Vectors:
    """A row for each passage, sorted by page."""

    model: Model
    page_ids: np.ndarray
    digests: np.ndarray
    rows: np.ndarray  # (passages, dimensions) of int8

    def similarities(self, vector: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [self.model.similarity(rows, vector, lengths) for rows, lengths in self._blocks]
        )

    @cached_property
    def _blocks(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """A few rows at a time, with their lengths, which cost more to compute than a question does."""
        blocks = np.array_split(self.rows, len(self.rows) // _ROWS_AT_ONCE + 1)
        return [(rows, np.linalg.norm(rows.astype(np.float32), axis=1).clip(1)) for rows in blocks]

    def rows_of(self, page_id: int) -> slice:
        return slice(*np.searchsorted(self.page_ids, [page_id, page_id + 1]))


class Embedded(NamedTuple):
    vectors: Vectors | None
    note: str | None = None  # why meaning has no say, or not for every page


_held: dict[tuple[str, str, str], tuple[Any, Vectors | None]] = {}  # those of the collection asked last
_jobs: dict[tuple[str, str], threading.Thread] = {}
_begun: set[tuple[str, str]] = set()  # the jobs that have their model
_lock = threading.Lock()


def collection_vectors(collection: Collection, wait: bool, model_name: str | None = None) -> Embedded:
    """Return the vectors, after making those that are missing; without `wait`, a thread makes them."""
    name = str(collection.store), collection.name
    running = name in _jobs and _jobs[name].is_alive()
    if not wait and name not in _begun:
        embed_in_background(collection, model_name).join(0 if running else _PATIENCE_SECONDS)
        if name not in _begun:
            return Embedded(None, "Ranked by words alone for now: the embedding model is being loaded.")
    model, warning = load_model(model_name)
    if model is None:
        return Embedded(None, warning or Message("Ranked by words alone.", Hint("WEBMINE_MODEL is none.")))
    total, done, latest = _progress(collection, model)
    if done < total:
        if wait:
            embed_collection(collection, model)
        else:
            embed_in_background(collection, model_name).join(0 if running else _PATIENCE_SECONDS / 10)
        total, done, latest = _progress(collection, model)
    state = f"vectors are being made, and {done:,} of {total:,} pages have theirs."
    if done < total * _NEARLY_ALL:
        return Embedded(None, f"Ranked by words alone for now: {state}")
    key = *name, model.key
    with _lock:
        if key not in _held or _held[key][0] != (done, latest):
            _held.clear()
            _held[key] = (done, latest), _load(collection, model)
        return Embedded(
            _held[key][1], f"New pages are ranked by words alone: {state}" if done < total else None
        )


def embed_collection(collection: Collection, model: Model) -> None:
    """Embed the passages of new and changed pages. Each batch commits, so a stopped run loses little."""
    with collection.read() as connection:
        waiting = select(pages.c.id).where(
            _known_to(model, connection, collection.name), ~_is_embedded(model)
        )
        page_ids = connection.scalars(waiting.order_by(pages.c.id)).all()
    with progress_bar(f"Making vectors for the pages of {collection.name}", len(page_ids)) as advance:
        for batch in _batches(collection.store, page_ids):
            vectors_of(collection.store, model, [(page.id, text) for page, texts in batch for text in texts])
            with collection.write() as connection:
                for page, texts in batch:
                    _mark_embedded(connection, model, page, texts)
            advance(len(batch))


def embed_in_background(collection: Collection, model_name: str | None = None) -> threading.Thread:
    """Return the thread that makes the collection's missing vectors, after starting it unless it runs."""
    key = str(collection.store), collection.name

    def run() -> None:
        model = load_model(model_name).model
        _begun.add(key)
        try:
            if model:
                embed_collection(collection, model)
        except Exception as error:  # the next question starts it again
            logger.warning("Stopped making vectors for %s: %s", collection.name, error)

    with _lock:
        if key not in _jobs or not _jobs[key].is_alive():
            _jobs[key] = threading.Thread(target=run, daemon=True)
            _jobs[key].start()
        return _jobs[key]


def _known_to(model: Model, connection: Connection, collection: str) -> ColumnElement[bool]:
    """A condition on `pages`: those of the collection in a language that the model knows."""
    unknown = [language for language in Index(connection, collection).languages if not model.knows(language)]
    ours = pages.c.collection == collection
    return ours & func.coalesce(pages.c.language, "").not_in(unknown) if unknown else ours


def _is_embedded(model: Model) -> ColumnElement[bool]:
    return select(embedded_pages).filter_by(page_id=pages.c.id, model=model.key).exists()


def _progress(collection: Collection, model: Model) -> Row[int, int, Any]:
    """Return the number of pages to embed, the number that are done, and when the last was."""
    mark = embedded_pages.c
    counts = select(func.count(), func.count(mark.page_id), func.max(mark.embedded_at))
    joined = counts.outerjoin_from(
        pages, embedded_pages, (mark.page_id == pages.c.id) & (mark.model == model.key)
    )
    with collection.read() as connection:
        return connection.execute(joined.where(_known_to(model, connection, collection.name))).one()


def _batches(store: Store, page_ids: Sequence[int]) -> Iterator[list[tuple[Row[Any], list[str]]]]:
    """Yield pages with the texts to embed."""
    stored = select(*pages.c["id", "title", "text", "stored_at"], page_parts.c.outline)
    stored = stored.outerjoin_from(pages, page_parts)
    for some in chunked(page_ids, _PAGES_AT_ONCE):
        with store.read() as connection:
            rows = connection.execute(stored.where(pages.c.id.in_(some))).all()
        batch: list[tuple[Any, list[str]]] = []
        for page in rows:
            passages = cut_passages(page.text, unpack_outline(page.outline))
            batch.append((page, [passage.in_context(page.title) for passage in passages]))
            if page is rows[-1] or sum(len(texts) for _, texts in batch) >= _PASSAGES_AT_ONCE:
                yield batch
                batch = []


def _mark_embedded(connection: Connection, model: Model, page: Row[Any], texts: list[str]) -> None:
    if connection.scalar(select(pages.c.stored_at).filter_by(id=page.id)) != page.stored_at:
        return  # it was replaced or deleted meanwhile
    held = select(passage_vectors.c.digest).filter_by(page_id=page.id, model=model.key)
    if outdated := set(connection.scalars(held)) - set(map(text_digest, texts)):
        of_page = delete(passage_vectors).filter_by(page_id=page.id)
        connection.execute(of_page.where(passage_vectors.c.digest.in_(outdated)))
    mark = replace_into(connection, embedded_pages)
    connection.execute(mark.values(page_id=page.id, model=model.key, embedded_at=now(connection)))


def _load(collection: Collection, model: Model) -> Vectors | None:
    stored = select(*passage_vectors.c["page_id", "digest", "vector"]).filter_by(model=model.key).join(pages)
    stored = stored.where(pages.c.collection == collection.name, _is_embedded(model)).order_by(pages.c.id)
    page_ids, digests, values = [], [], bytearray()
    with collection.read() as connection:
        for page_id, digest, vector in connection.execute(stored.execution_options(yield_per=5000)):
            page_ids.append(page_id)
            digests.append(digest)
            values += vector
    if not page_ids:
        return None
    rows = np.frombuffer(values, np.int8).reshape(len(page_ids), -1)
    return Vectors(model, np.array(page_ids), np.array(digests), rows)
