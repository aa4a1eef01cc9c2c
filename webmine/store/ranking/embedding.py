"""The vectors of passages: made a few at a time, kept in the store, and held in memory for an exact scan."""

import hashlib
import logging
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, Row, delete, func, select

from webmine.store.database import Collection, Store, now, replace_into, upsert
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.schema import embedded_pages, page_parts, pages, passage_vectors
from webmine.text.meaning.model import Model, ModelNames, Models, load_models
from webmine.text.messages.progress import progress_bar
from webmine.text.passages import cut_passages

logger = logging.getLogger(__name__)
_PAGES_AT_ONCE, _PASSAGES_AT_ONCE, _TEXTS_A_QUERY = 50, 100, 500
_ROWS_AT_ONCE = 512  # as floats, they stay in the processor's cache
_PATIENCE_SECONDS = 3.0  # for which the question that starts a thread waits for its models
_WORDS_A_QUESTION = 6000  # get their vectors, in about a second, where no thread will make them
_GROWTH = 1.1  # of the pages with vectors, at which these are loaded again while more are being made
_NEARLY_ALL = 0.95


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
    vectors: Vectors | None = None
    done: int = 0  # pages
    total: int = 0

    @property
    def is_nearly_whole(self) -> bool:
        return self.done >= self.total * _NEARLY_ALL


_held: dict[tuple[str, str, str], tuple[int, Any, Vectors | None]] = {}  # those of the collection asked last
_jobs: dict[object, threading.Thread] = {}
_loaded: set[ModelNames] = set()
_lock = threading.Lock()


def models_if_ready(names: ModelNames) -> Models:
    """The models, unless they take long to load, as a download does."""

    def load() -> None:
        load_models(names)
        _loaded.add(names)

    if names not in _loaded:
        patience = 0 if names in _jobs else _PATIENCE_SECONDS
        _in_background(names, load).join(patience)
    if names in _loaded:
        return load_models(names)
    return Models(warning="Ranked by words alone for now: the models are being loaded.")


def collection_vectors(collection: Collection, model: Model, first: Sequence[int], wait: bool) -> Embedded:
    """The vectors that there are. With `wait` a few more are made now, and without it all, by a thread.

    The pages of `first` get theirs before the others.
    """
    total, done, latest = _progress(collection, model)
    if done < total:
        if wait:
            _embed(collection, model, _waiting(collection, model, first, _WORDS_A_QUESTION))
        else:
            name = str(collection.store), collection.name
            _in_background(
                name, lambda: _embed(collection, model, _waiting(collection, model, first), at_once=1)
            )
        total, done, latest = _progress(collection, model)
    key = str(collection.store), collection.name, model.key
    with _lock:
        held = _held.get(key)
        is_current = held and (held[:2] == (done, latest) or held[0] < done < min(total, held[0] * _GROWTH))
        if not is_current:
            _held.clear()
            _held[key] = done, latest, _load(collection, model)
        return Embedded(_held[key][2], _held[key][0], total)


def embed_collection(collection: Collection, model: Model) -> int:
    """Embed all new and changed pages, and count them."""
    page_ids = _waiting(collection, model)
    with progress_bar(f"Making vectors for the pages of {collection.name}", len(page_ids)) as advance:
        _embed(collection, model, page_ids, advance=advance)
    return len(page_ids)


def _waiting(
    collection: Collection, model: Model, first: Sequence[int] = (), most_words: float = math.inf
) -> list[int]:
    with collection.read() as connection:
        waiting = select(*pages.c["id", "word_count"]).where(~_is_embedded(model))
        waiting = waiting.where(_known_to(model, connection, collection.name))
        sizes: dict[int, int] = dict(connection.execute(waiting).all())
    page_ids, words = [], 0
    for page_id in dict.fromkeys([*first, *sizes]):
        if page_id in sizes and words + sizes[page_id] <= most_words:
            page_ids.append(page_id)
            words += sizes[page_id]
    return page_ids


def _embed(
    collection: Collection,
    model: Model,
    page_ids: Sequence[int],
    at_once: int = _TEXTS_A_QUERY,
    advance: Callable[[int], None] = lambda pages: None,
) -> None:
    """Each batch commits, so a stopped run loses little. One text `at_once` takes only one processor."""
    for batch in _texts_to_embed(collection.store, page_ids):
        vectors = _vectors_of(collection.store, model, [text for _, own in batch for text in own], at_once)
        with collection.write() as connection:
            for page, texts in batch:
                _save(
                    connection, model, page, {digest: vectors[digest] for digest in map(text_digest, texts)}
                )
        advance(len(batch))


def _in_background(key: object, job: Callable[[], object]) -> threading.Thread:
    """Return the job's thread, after starting it unless it runs."""

    def run() -> None:
        try:
            job()
        except Exception as error:  # the next question starts it again
            logger.warning("Stopped making vectors: %s", error)

    with _lock:
        if key not in _jobs or not _jobs[key].is_alive():
            _jobs[key] = threading.Thread(target=run, daemon=True)
            _jobs[key].start()
        return _jobs[key]


def text_digest(text: str) -> int:
    """What a vector is filed under: 64 bits, signed as databases have them."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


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


def _texts_to_embed(store: Store, page_ids: Sequence[int]) -> Iterator[list[tuple[Row[Any], list[str]]]]:
    """Yield a few pages at a time, each with its passages."""
    stored = select(*pages.c["id", "title", "text", "stored_at"], page_parts.c.outline).outerjoin(page_parts)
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


def _vectors_of(store: Store, model: Model, texts: list[str], at_once: int) -> dict[int, bytes]:
    """By digest. Only a text that no page has had is embedded."""
    wanted = {text_digest(text): text for text in texts}
    vectors: dict[int, bytes] = {}
    stored = select(*passage_vectors.c["digest", "vector"]).filter_by(model=model.key)
    with store.read() as connection:
        for some in chunked(wanted, _TEXTS_A_QUERY):
            vectors.update(connection.execute(stored.where(passage_vectors.c.digest.in_(some))).all())
    for some in chunked([digest for digest in wanted if digest not in vectors], at_once):
        vectors.update(zip(some, map(bytes, model.embed([wanted[digest] for digest in some])), strict=True))
    return vectors


def _save(connection: Connection, model: Model, page: Row[Any], vectors: dict[int, bytes]) -> None:
    """In place of all that the page had, also from other models."""
    if connection.scalar(select(pages.c.stored_at).filter_by(id=page.id)) != page.stored_at:
        return  # it was replaced or deleted meanwhile
    for table in (passage_vectors, embedded_pages):
        connection.execute(delete(table).filter_by(page_id=page.id))
    own = {"page_id": page.id, "model": model.key}
    if rows := [own | {"digest": digest, "vector": vector} for digest, vector in vectors.items()]:
        connection.execute(upsert(connection, passage_vectors).on_conflict_do_nothing(), rows)
    connection.execute(
        replace_into(connection, embedded_pages).values(own | {"embedded_at": now(connection)})
    )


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
