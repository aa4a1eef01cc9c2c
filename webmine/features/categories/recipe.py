"""What a clustering is asked for."""

from dataclasses import dataclass, field

from webmine.errors import InputError

MAX_CLUSTERS = 500
PARTITIONS = ("page", "segment", "paragraph")
_WEIGHTINGS = ("boolean", "tf", "tfidf")
_SIMILARITIES = ("euclidean", "cosine", "pearson", "jaccard")


@dataclass(frozen=True)
class Recipe:
    """Without `set_name` or `by`, a taxonomy keeps those it has. A weighting or similarity means k-means."""

    k: int | None = None
    seed: int = 0
    set_name: str | None = None
    by: str | None = None
    synonyms: dict[str, str] = field(default_factory=dict)  # variant: preferred wording
    stop_words: list[str] = field(default_factory=list)
    phrases: bool = False
    weighting: str | None = None
    similarity: str | None = None

    def __post_init__(self) -> None:
        if self.k is not None and not 1 <= self.k <= MAX_CLUSTERS:
            raise InputError(f"The number of clusters must be from 1 to {MAX_CLUSTERS}, not {self.k}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")
        for what, value, known in (
            ("partition", self.by, PARTITIONS),
            ("weighting", self.weighting, _WEIGHTINGS),
            ("similarity", self.similarity, _SIMILARITIES),
        ):
            if value not in (None, *known):
                raise InputError(f"Unknown {what} {value!r}: use {', '.join(known)}.")

    @property
    def partitioned(self) -> bool:
        return self.by not in (None, "page")
