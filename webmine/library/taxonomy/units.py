"""The pages or passages of a taxonomy, counted into a corpus. Large ones are cached on disk."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from webmine.atomic import atomic_write
from webmine.library.taxonomy.passages import passage_columns, passages_of
from webmine.library.taxonomy.recipe import Recipe
from webmine.mining.phrases import Phrase
from webmine.mining.vectors import Corpus, count_terms
from webmine.store.database import Store
from webmine.store.taxonomy.topic_pages import Scope, stream_scope

_WORTH_CACHING = 200_000  # entries of the matrix, which take about half a second to count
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
    units, versions = _count(store, scope, recipe)
    if units.corpus.counts.nnz >= _WORTH_CACHING:
        with suppress(OSError):
            _write(cache, units, _key(versions, recipe))
    return units


def _count(store: Store, scope: Scope, recipe: Recipe) -> tuple[Units, list[_Version]]:
    versions: list[_Version] = []
    places: list[tuple[int, int]] = []

    def texts() -> Iterator[str]:
        with store.read() as connection:
            for page in stream_scope(connection, scope, "digest", "title", *passage_columns(recipe.by)):
                versions.append((page.id, page.digest, page.title))
                parts: Iterable[tuple[int, str]] = (
                    enumerate(passages_of(page, recipe.by), 1)
                    if recipe.partitioned
                    else [(0, f"{page.title}\n{page.text}")]
                )
                for part, text in parts:
                    places.append((page.id, part))
                    yield text

    corpus = count_terms(
        texts(), synonyms=recipe.synonyms, stop_words=recipe.stop_words, phrases=recipe.phrases
    )
    page_ids, parts = np.array(places, np.int64).reshape(-1, 2).T
    return Units(corpus, page_ids, parts, _digests(versions)), versions


def _write(path: Path, units: Units, key: str) -> None:
    corpus = units.corpus
    words = {
        "stems": corpus.stems,
        "terms": corpus.terms,
        "phrases": [(p.text, p.terms) for p in corpus.phrases],
    }
    arrays = {
        f"{name}_{part}": getattr(matrix, part)
        for name, matrix in (("counts", corpus.counts), ("phrases", corpus.phrase_counts))
        for part in _MATRIX_PARTS
    }
    arrays |= {"page_ids": units.page_ids, "parts": units.parts, "words": json.dumps(words).encode()}
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, key=key, **arrays)


def _read(path: Path, versions: list[_Version], recipe: Recipe) -> Units:
    with path.open("rb") as file, np.load(file) as saved:
        if saved["key"].item() != _key(versions, recipe):
            raise LookupError("The pages or the recipe have changed.")
        words, page_ids = json.loads(saved["words"].item()), saved["page_ids"]

        def matrix(name: str, width: int) -> sparse.csr_array:
            parts = tuple(saved[f"{name}_{part}"] for part in _MATRIX_PARTS)
            return sparse.csr_array(parts, shape=(len(page_ids), width))

        corpus = Corpus(
            counts=matrix("counts", len(words["stems"])),
            stems=words["stems"],
            terms=words["terms"],
            phrase_counts=matrix("phrases", len(words["phrases"])),
            phrases=[Phrase(text, tuple(terms)) for text, terms in words["phrases"]],
        )
        return Units(corpus, page_ids, saved["parts"], _digests(versions))


def _digests(versions: list[_Version]) -> dict[int, str]:
    return {page_id: digest for page_id, digest, _ in versions}


def _key(versions: list[_Version], recipe: Recipe) -> str:
    inputs = [versions, recipe.by, recipe.synonyms, recipe.stop_words, recipe.phrases]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
