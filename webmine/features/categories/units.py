"""The pages or passages of a taxonomy, counted into a corpus. Large ones are cached on disk."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from webmine.features.categories.clusters.vectors import Corpus, count_terms
from webmine.features.categories.queries.reading import Scope, stream_scope, stream_texts
from webmine.features.categories.subjects import subject_text
from webmine.features.categories.taxonomy import Recipe
from webmine.files.atomic import atomic_write
from webmine.pages.judgments.fields import is_judgment
from webmine.store.database import Collection
from webmine.text.corpus.words import Text

_WORTH_CACHING = 200_000  # entries of the matrix, which take about half a second to count
_CACHE_FORMAT = 4
_MATRIX_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Units:
    """One for each row of the corpus: a whole page (part 0), or a passage (from part 1)."""

    corpus: Corpus
    page_ids: np.ndarray
    parts: np.ndarray
    versions: dict[int, tuple[str, str]]  # each page's digest and title


def load_units(collection: Collection, scope: Scope, recipe: Recipe, cache: Path) -> Units:
    if cache.exists():
        with collection.read() as connection:
            versions = {p.id: (p.digest, p.title) for p in stream_scope(connection, scope, "digest", "title")}
        with suppress(OSError, ValueError, LookupError, EOFError, BadZipFile):  # then it is counted again
            return _read(cache, versions, recipe)
    counter = partial(
        count_terms, synonyms=recipe.synonyms, stop_words=recipe.stop_words, phrases=recipe.phrases
    )
    units = count_units(collection, scope, recipe, counter)
    if units.corpus.counts.nnz >= _WORTH_CACHING:
        with suppress(OSError):
            _write(cache, units, recipe)
    return units


def count_units(
    collection: Collection, scope: Scope, recipe: Recipe, counter: Callable[[Iterator[Text]], Corpus]
) -> Units:
    versions, places = {}, []

    def texts() -> Iterator[Text]:
        with collection.read() as connection:
            for page, part, text in stream_texts(connection, scope, recipe):
                versions[page.id] = page.digest, page.title
                places.append((page.id, part))
                yield subject_text(text, page.fields) if is_judgment(page.fields) else text, page.language

    corpus = counter(texts())
    page_ids, parts = np.array(places, np.int64).reshape(-1, 2).T
    return Units(corpus, page_ids, parts, versions)


def _write(path: Path, units: Units, recipe: Recipe) -> None:
    corpus = units.corpus
    arrays = {part: getattr(corpus.counts, part) for part in _MATRIX_PARTS}
    arrays |= {"languages": corpus.languages, "stock": corpus.stock, "places": [units.page_ids, units.parts]}
    words = json.dumps([corpus.stems, corpus.terms]).encode()
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, key=_key(units.versions, recipe), words=words, **arrays)


def _read(path: Path, versions: dict[int, tuple[str, str]], recipe: Recipe) -> Units:
    with path.open("rb") as file, np.load(file) as saved:
        if saved["key"].item() != _key(versions, recipe):
            raise LookupError("The pages or the recipe have changed.")
        (stems, terms), (page_ids, parts) = json.loads(saved["words"].item()), saved["places"]
        counts = sparse.csr_array(tuple(map(saved.get, _MATRIX_PARTS)), shape=(len(page_ids), len(stems)))
        return Units(
            Corpus(counts, stems, terms, saved["languages"], saved["stock"]), page_ids, parts, versions
        )


def _key(versions: dict[int, tuple[str, str]], recipe: Recipe) -> str:
    inputs = [_CACHE_FORMAT, versions, recipe.by, recipe.synonyms, recipe.stop_words, recipe.phrases]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
