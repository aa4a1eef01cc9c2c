"""The pages or passages of a taxonomy, counted into a corpus. Large ones are cached on disk."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse
from sqlalchemy import Row

from webmine.features.categories.clusters.centres import Centres
from webmine.features.categories.clusters.vectors import Corpus, count_known_terms, count_terms
from webmine.features.categories.passages import passage_columns, passages_of
from webmine.features.categories.queries.topic_pages import Scope, stream_scope
from webmine.features.categories.recipe import Recipe
from webmine.features.explore import among
from webmine.files.atomic import atomic_write
from webmine.store.database import Store
from webmine.text.corpus.words import Text

_WORTH_CACHING = 200_000  # entries of the matrix, which take about half a second to count
_CACHE_FORMAT = 2
_MATRIX_PARTS = ("data", "indices", "indptr")

_Version = tuple[int, str, str]  # a page's id, digest and title


@dataclass(frozen=True)
class Units:
    """One for each row of the corpus: a whole page (part 0), or a passage (from part 1)."""

    corpus: Corpus
    page_ids: np.ndarray
    parts: np.ndarray
    digests: dict[int, str]  # by page


def load_units(store: Store, scope: Scope, recipe: Recipe, cache: Path) -> Units:
    if cache.exists():
        with store.read() as connection:
            versions = [(p.id, p.digest, p.title) for p in stream_scope(connection, scope, "digest", "title")]
        with suppress(OSError, ValueError, LookupError, EOFError, BadZipFile):  # then it is counted again
            return _read(cache, versions, recipe)
    counter = partial(
        count_terms, synonyms=recipe.synonyms, stop_words=recipe.stop_words, phrases=recipe.phrases
    )
    units, versions = _count(store, scope, recipe, counter)
    if units.corpus.counts.nnz >= _WORTH_CACHING:
        with suppress(OSError):
            _write(cache, units, _key(versions, recipe))
    return units


def load_further_units(store: Store, scope: Scope, recipe: Recipe, centres: Centres) -> Units:
    """Count pages in the terms that the centres were made with."""
    counter = partial(count_known_terms, stems=centres.stems, stock=centres.stock, synonyms=recipe.synonyms)
    return _count(store, scope, recipe, counter)[0]


def read_units(store: Store, units: Units, recipe: Recipe, rows: Sequence[int]) -> list[str]:
    """Return the texts of some rows of the corpus. That of a page which has gone meanwhile is empty."""
    wanted = list(zip(units.page_ids[rows].tolist(), units.parts[rows].tolist(), strict=True))
    scope = among([page_id for page_id, _ in wanted])
    with store.read() as connection:
        found = stream_scope(connection, scope, "title", *passage_columns(recipe.by))
        texts = {(page.id, part): text for page in found for part, text in _parts(page, recipe).items()}
    return [texts.get(place, "") for place in wanted]


def _parts(page: Row[Any], recipe: Recipe) -> dict[int, str]:
    if recipe.partitioned:
        return dict(enumerate(passages_of(page, recipe.by), 1))
    return {0: f"{page.title}\n{page.text}"}


def _count(
    store: Store, scope: Scope, recipe: Recipe, counter: Callable[[Iterator[Text]], Corpus]
) -> tuple[Units, list[_Version]]:
    versions: list[_Version] = []
    places: list[tuple[int, int]] = []

    def texts() -> Iterator[Text]:
        with store.read() as connection:
            for page in stream_scope(
                connection, scope, "digest", "title", "language", *passage_columns(recipe.by)
            ):
                versions.append((page.id, page.digest, page.title))
                for part, text in _parts(page, recipe).items():
                    places.append((page.id, part))
                    yield text, page.language

    corpus = counter(texts())
    page_ids, parts = np.array(places, np.int64).reshape(-1, 2).T
    return Units(corpus, page_ids, parts, _digests(versions)), versions


def _write(path: Path, units: Units, key: str) -> None:
    corpus = units.corpus
    arrays = {part: getattr(corpus.counts, part) for part in _MATRIX_PARTS}
    arrays |= {
        "languages": corpus.languages,
        "stock": corpus.stock,
        "page_ids": units.page_ids,
        "parts": units.parts,
    }
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, key=key, words=json.dumps([corpus.stems, corpus.terms]).encode(), **arrays)


def _read(path: Path, versions: list[_Version], recipe: Recipe) -> Units:
    with path.open("rb") as file, np.load(file) as saved:
        if saved["key"].item() != _key(versions, recipe):
            raise LookupError("The pages or the recipe have changed.")
        (stems, terms), page_ids = json.loads(saved["words"].item()), saved["page_ids"]
        counts = sparse.csr_array(
            tuple(saved[part] for part in _MATRIX_PARTS), shape=(len(page_ids), len(stems))
        )
        corpus = Corpus(counts, stems, terms, saved["languages"], saved["stock"])
        return Units(corpus, page_ids, saved["parts"], _digests(versions))


def _digests(versions: list[_Version]) -> dict[int, str]:
    return {page_id: digest for page_id, digest, _ in versions}


def _key(versions: list[_Version], recipe: Recipe) -> str:
    inputs = [_CACHE_FORMAT, versions, recipe.by, recipe.synonyms, recipe.stop_words, recipe.phrases]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
