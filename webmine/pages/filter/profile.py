"""What a reader wants to see and not to see, and the weight that this gives a segment."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import NamedTuple

from webmine.errors import InputError
from webmine.text.matching.terms import TermFinder, stems_of

DEFAULT_PLACEHOLDER = "segment blocked"
WORDLESS_PLACEHOLDER = "•••"
MAX_TERMS = 20_000
MAX_TERM_CHARACTERS = 200
MAX_THRESHOLD_DIGITS = 18
_TERM_SEPARATOR = re.compile(r"[,;\n\t，、；،]")
_AROUND_TERM = " \r\"'“”‘’„«»[]*•-"
_TITLE_SEPARATOR = re.compile(r"\s(?:[-–—|·•»]|::)\s")
# A worker process gets a new copy of the profile with every page.
_compiled = lru_cache(maxsize=4)(TermFinder)


class Weight(NamedTuple):
    """The terms found in one component of a segment. A term counts once, however often it is there."""

    liked: tuple[str, ...] = ()
    unliked: tuple[str, ...] = ()

    @property
    def value(self) -> int:
        return len(self.liked) - len(self.unliked)


class Weights(NamedTuple):
    text: Weight = Weight()
    link: Weight = Weight()
    image: Weight = Weight()

    @property
    def total(self) -> int:
        return sum(weight.value for weight in self)

    @property
    def liked(self) -> list[str]:
        return sorted({term for weight in self for term in weight.liked})

    @property
    def unliked(self) -> list[str]:
        return sorted({term for weight in self for term in weight.unliked})


@dataclass(frozen=True)
class Profile:
    """Raises InputError for terms that could never match, or that are on both tracks."""

    like: tuple[str, ...] = ()
    unlike: tuple[str, ...] = ()
    threshold: int = 0
    strict: bool = False
    hide_links: bool = False
    placeholder: str = DEFAULT_PLACEHOLDER

    def __post_init__(self) -> None:
        if not self.like and not self.unlike:
            raise InputError("A profile needs at least one word to like or unlike.")
        if len(self.like) + len(self.unlike) > MAX_TERMS:
            raise InputError(f"A profile may have at most {MAX_TERMS:,} terms.")
        if any(len(text) > MAX_TERM_CHARACTERS for text in (*self.like, *self.unlike, self.placeholder)):
            raise InputError(f"A term or placeholder may have at most {MAX_TERM_CHARACTERS} characters.")
        if abs(self.threshold) >= 10**MAX_THRESHOLD_DIGITS:
            raise InputError(f"The threshold may have at most {MAX_THRESHOLD_DIGITS} digits.")
        liked, unliked = ({stems_of(term): term for term in track} for track in (self.like, self.unlike))
        for stems, term in (liked | unliked).items():
            if not stems:
                raise InputError(f"The term {term!r} has no word in it.")
            if stems in liked and stems in unliked:
                raise InputError(f"{term!r} is both liked and unliked. Take it off one of the tracks.")

    @cached_property
    def terms(self) -> TermFinder:
        return _compiled(self.like + self.unlike)

    @cached_property
    def unliked_terms(self) -> TermFinder:
        return _compiled(self.unlike)

    def __getstate__(self) -> dict[str, object]:
        return {spec.name: getattr(self, spec.name) for spec in fields(self)}

    @cached_property
    def _liked(self) -> frozenset[str]:
        return frozenset(self.like)

    @cached_property
    def safe_placeholder(self) -> str:
        """The placeholder, or a stand-in if it holds an unliked term itself."""
        choices = (self.placeholder, DEFAULT_PLACEHOLDER, WORDLESS_PLACEHOLDER)
        return next(text for text in choices if not self.unliked_terms.found_in(text))

    def weigh(self, found: set[str]) -> Weight:
        return Weight(tuple(sorted(found & self._liked)), tuple(sorted(found - self._liked)))

    def shows(self, weights: Weights) -> bool:
        return weights.total >= self.threshold and not (self.strict and weights.unliked)

    def safe_title(self, title: str) -> str:
        """The title without those of its parts that hold an unliked term."""
        found_in = self.unliked_terms.found_in
        if not found_in(title):
            return title
        rest = " - ".join(part.strip() for part in _TITLE_SEPARATOR.split(title) if not found_in(part))
        return rest if rest and not found_in(rest) else WORDLESS_PLACEHOLDER


def split_terms(entries: Iterable[str]) -> tuple[str, ...]:
    """Terms as people list them: with commas, semicolons or lines between, in quotes or behind bullets."""
    pieces = (piece for entry in entries for piece in _TERM_SEPARATOR.split(entry))
    terms = (" ".join(piece.split()).strip(_AROUND_TERM) for piece in pieces)
    return tuple(dict.fromkeys(filter(None, terms)))
