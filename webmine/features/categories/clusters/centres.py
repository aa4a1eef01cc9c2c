"""All that is needed to file further documents without reading the filed ones again."""

import io
import json
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import softmax

from webmine.features.categories.clusters.classifiers import fit_temperature
from webmine.features.categories.clusters.descriptions import renumber
from webmine.features.categories.clusters.kmeans import membership, ratio, unit
from webmine.features.categories.clusters.vectors import Corpus, row_lengths

_TESTED = 2000


@dataclass(frozen=True)
class Centres:
    stems: list[str]
    stock: np.ndarray
    rarities: np.ndarray  # of each stem
    labels: np.ndarray
    sums: sparse.csr_array  # labels x stems: the summed vectors of each label's documents
    temperature: float

    def cosines(self, vectors: sparse.csr_array) -> np.ndarray:
        """Documents x labels."""
        return ratio((vectors @ self.sums.T).toarray(), row_lengths(self.sums))

    def predict(self, vectors: sparse.csr_array, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest of the allowed labels for each document, and the chance that it is right."""
        places = np.flatnonzero(np.isin(self.labels, allowed))
        chances = softmax(self.cosines(vectors)[:, places].astype(float) / self.temperature, axis=1)
        return self.labels[places[chances.argmax(axis=1)]], chances.max(axis=1)

    def with_examples(self, vectors: sparse.csr_array, labels: np.ndarray) -> "Centres":
        present, numbers = renumber(np.r_[self.labels, labels])
        sums = membership(numbers) @ sparse.vstack([self.sums, vectors], format="csr")
        return replace(self, labels=np.array(present), sums=sums)

    def pack(self) -> bytes:
        file = io.BytesIO()
        arrays = {name: getattr(self, name) for name in ("stock", "rarities", "labels", "temperature")}
        arrays |= {name: getattr(self.sums, name) for name in ("data", "indices", "indptr")}
        np.savez(file, stems=json.dumps(self.stems).encode(), **arrays)
        return file.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Centres":
        with np.load(io.BytesIO(packed)) as saved:
            stems, labels = json.loads(saved["stems"].item()), saved["labels"]
            parts = saved["data"], saved["indices"], saved["indptr"]
            sums = sparse.csr_array(parts, shape=(len(labels), len(stems)))
            return cls(stems, saved["stock"], saved["rarities"], labels, sums, float(saved["temperature"]))


def find_centres(corpus: Corpus, labels: np.ndarray) -> Centres:
    """At least one document must have a label; a negative one marks a document without."""
    present, numbers = renumber(labels)
    sums = membership(numbers) @ corpus.vectors
    rows = np.flatnonzero(numbers >= 0)
    rows = rows[:: len(rows) // _TESTED + 1]
    own = np.arange(len(rows)), numbers[rows]
    # Each tested document is taken out of its own centre, as a new one would not be in it.
    cosines, lengths = corpus.vectors[rows] @ unit(sums.toarray()).T, row_lengths(sums)[numbers[rows]]
    dots = cosines[own] * lengths
    cosines[own] = ratio((dots - 1).clip(0), np.sqrt((lengths**2 - 2 * dots + 1).clip(0)))
    temperature = fit_temperature(cosines.astype(float), numbers[rows])
    return Centres(corpus.stems, corpus.stock, corpus.rarities, np.array(present), sums, temperature)
