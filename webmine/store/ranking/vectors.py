"""The vectors of passages, made on first need and kept in the store."""

import hashlib
from collections.abc import Sequence

import numpy as np
from more_itertools import chunked
from sqlalchemy import Connection, delete, select

from webmine.store.database import Store, upsert
from webmine.store.packing import unpack_outline
from webmine.store.schema import page_parts, pages, passage_vectors
from webmine.text.meaning.model import Model
from webmine.text.passages import cut_passages

_AT_ONCE = 500  # texts a transaction


def vectors_of(store: Store, model: Model, wanted: Sequence[tuple[int, str]]) -> np.ndarray:
    """A row for each page id and `Passage.in_context`. Only a text that no page has had is embedded."""
    rows = [row for some in chunked(wanted, _AT_ONCE) for row in _vectors_of(store, model, some)]
    return np.array([np.frombuffer(row, np.int8) for row in rows])


def text_digest(text: str) -> int:
    """What a vector is filed under: 64 bits, signed as databases have them."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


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
    _drop_outdated(connection, present)
    rows = [
        {"page_id": page_id, "model": model.key, "digest": digest, "vector": vector}
        for (page_id, digest), vector in vectors.items()
        if page_id in present
    ]
    if rows:
        connection.execute(upsert(connection, passage_vectors).on_conflict_do_nothing(), rows)


def _drop_outdated(connection: Connection, page_ids: set[int]) -> None:
    """Delete the vectors of passages that these pages no longer have."""
    held = select(passage_vectors.c.digest).where(passage_vectors.c.page_id == pages.c.id)
    query = select(*pages.c["id", "title", "text"], page_parts.c.outline).outerjoin_from(pages, page_parts)
    for page in connection.execute(query.where(pages.c.id.in_(page_ids), held.exists())).all():
        passages = cut_passages(page.text, unpack_outline(page.outline))
        current = {
            text_digest(passage.in_context(page.title, excerpt))
            for passage in passages
            for excerpt in (None, *passage.excerpts())
        }
        digests = connection.scalars(select(passage_vectors.c.digest).filter_by(page_id=page.id))
        if outdated := set(digests) - current:
            of_page = delete(passage_vectors).filter_by(page_id=page.id)
            connection.execute(of_page.where(passage_vectors.c.digest.in_(outdated)))
