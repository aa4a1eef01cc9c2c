"""The vectors of passages: made on first need, kept in the store, and held in memory for an exact scan."""

import hashlib
import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, select

from webmine.errors import Hint, Message
from webmine.store.database import Collection, Store, now, replace_into, upsert
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.schema import embedded_pages, page_parts, pages, passage_vectors
from webmine.text.meaning.model import Model, load_model
from webmine.text.messages.progress import progress_bar
from webmine.text.passages import cut_passages

logger = logging.getLogger(__name__)
_PAGES_AT_ONCE, _PASSAGES_AT_ONCE, _TEXTS_A_TRANSACTION = 50, 100, 500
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
        for batch in _texts_to_embed(collection.store, page_ids):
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


def vectors_of(store: Store, model: Model, wanted: Sequence[tuple[int, str]]) -> np.ndarray:
    """A row for each page id and `Passage.in_context`. Only a text that no page has had is embedded."""
    rows = [row for some in chunked(wanted, _TEXTS_A_TRANSACTION) for row in _vectors_of(store, model, some)]
    return np.array([np.frombuffer(row, np.int8) for row in rows])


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
    for some in chunked(page_ids, _PAGES_AT_ONCE):
        with store.read() as connection:
            rows = connection.execute(_with_texts(some)).all()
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
    _keep_only(connection, page.id, texts)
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


def _vectors_of(store: Store, model: Model, wanted: Sequence[tuple[int, str]]) -> list[bytes]:
    keys = [(page_id, text_digest(text)) for page_id, text in wanted]
    texts = {digest: text for (_, digest), (_, text) in zip(keys, wanted, strict=True)}
    with store.read() as connection:
        query = select(passage_vectors).filter_by(model=model.key).where(passage_vectors.c.digest.in_(texts))
        stored = connection.execute(query).all()
    known = {row.digest: row.vector for row in stored}
    missing = [digest for digest in texts if digest not in known]
    made = model.embed([texts[digest] for digest in missing])
    known |= {digest: vector.tobytes() for digest, vector in zip(missing, made, strict=True)}
    if unsaved := set(keys) - {(row.page_id, row.digest) for row in stored}:
        with store.write() as connection:
            _save(connection, model, {key: known[key[1]] for key in sorted(unsaved)})
    return [known[digest] for _, digest in keys]


def _save(connection: Connection, model: Model, vectors: dict[tuple[int, int], bytes]) -> None:
    asked = select(pages.c.id).where(pages.c.id.in_({page_id for page_id, _ in vectors}))
    present = set(connection.scalars(asked))  # a page may have been deleted meanwhile
    has_vectors = select(passage_vectors).filter_by(page_id=pages.c.id).exists()
    for page in connection.execute(_with_texts(present).where(has_vectors)).all():
        passages = cut_passages(page.text, unpack_outline(page.outline))
        texts = (one.in_context(page.title, part) for one in passages for part in (None, *one.excerpts()))
        _keep_only(connection, page.id, texts)
    rows = [
        {"page_id": page_id, "model": model.key, "digest": digest, "vector": vector}
        for (page_id, digest), vector in vectors.items()
        if page_id in present
    ]
    if rows:
        connection.execute(upsert(connection, passage_vectors).on_conflict_do_nothing(), rows)


def _with_texts(page_ids: Iterable[int]) -> Select[Any]:
    stored = select(*pages.c["id", "title", "text", "stored_at"], page_parts.c.outline)
    return stored.outerjoin_from(pages, page_parts).where(pages.c.id.in_(page_ids))


def _keep_only(connection: Connection, page_id: int, texts: Iterable[str]) -> None:
    """Delete the page's vectors of any other text."""
    held = connection.scalars(select(passage_vectors.c.digest).filter_by(page_id=page_id))
    if outdated := set(held) - set(map(text_digest, texts)):
        of_page = delete(passage_vectors).filter_by(page_id=page_id)
        connection.execute(of_page.where(passage_vectors.c.digest.in_(outdated)))
