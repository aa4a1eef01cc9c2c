"""The user's list of synonyms."""

import re
from collections.abc import Mapping
from pathlib import Path

from webmine.errors import InputError
from webmine.files.tables import read_rows
from webmine.text.matching.query import wording_key
from webmine.text.tokens import tokenize

_COLUMNS = {  # "word" is the preferred wording beside "synonym", but the variant beside "replacement"
    "preferred": ["preferred term", "canonical", "replacement", "to", "term", "word"],
    "synonym": ["variant", "alias", "aliases", "also", "from", "term", "word"],
}
_NUMBERED = {f"synonym {place}": [f"variant {place}"] for place in range(1, 21)}
_BETWEEN_WORDINGS = re.compile(r"[,;|\t=:]")
_ARROW = re.compile(r"[=-]>|→")


def read_synonyms(path: str | Path) -> dict[str, str]:
    """Map each variant to its preferred wording.

    A row is a group with the preferred wording first (`car, auto, motor car`), or last after an arrow
    (`auto, motor car => car`).
    """
    preferred: dict[str, str] = {}
    lone: list[str] = []
    for row in read_rows(path, _COLUMNS | _NUMBERED, header_optional=True):
        line = ",".join(row.unnamed or row.values.values())
        if line.startswith("#"):
            continue
        wordings = _wordings(line)
        if len(wordings) > 1:
            preferred |= dict.fromkeys(wordings[1:], wordings[0])
        elif wordings:
            lone.append(row.place)
    if not preferred:
        place = lone[0] if lone else path
        raise InputError(f"{place}: no synonyms. Write a group a line, such as: car, auto, motor car")
    return preferred


def other_wordings(preferred: Mapping[str, str]) -> dict[str, list[str]]:
    """Map each wording to the others of its group, as a search takes them."""
    groups: dict[str, list[str]] = {}
    for variant, wording in preferred.items():
        groups.setdefault(wording, [wording]).append(variant)
    others: dict[str, list[str]] = {}
    for group in groups.values():
        for wording in group:
            others.setdefault(wording_key(wording), []).extend(each for each in group if each != wording)
    return others


def _wordings(line: str) -> list[str]:
    """The preferred one first."""
    pieces = (piece for side in reversed(_ARROW.split(line)) for piece in _BETWEEN_WORDINGS.split(side))
    return list(dict.fromkeys(" ".join(words) for piece in pieces if (words := tokenize(piece))))
