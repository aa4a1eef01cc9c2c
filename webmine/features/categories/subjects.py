"""What a judgment is about: its words, but for those of the parties, the places and the case's course."""

import re
from collections.abc import Mapping
from typing import Any

from webmine.pages.judgments.fields import listed
from webmine.text.corpus.words import MAX_CHARACTERS
from webmine.text.tokens import stem

# Any case may take this course, whatever its subject.
_PROCEDURE = """
accordingly admitted admittedly affidavit affirmed aforesaid aggrieved allowed annexure appeal appearing
appellant appellate applicant application argued argument arise arising assailed averment batch behalf bench
brother case challenged circumstances clause condoned consideration contended contention controversy correct
costs counsel counter court dated decided decision directed disposal disposed dismissed division fact filed
finding ground heard hearing held high impugned instant interfere interference interim interlocutory judge
judgment learned leave matter merit notice observation observed opinion order para paragraph parties passed
pendency pending perusal petition petitioner plea point prayed prayer preferred present proceedings provision
proviso quashed question raised reasons record referred rejected reliance relied relief remand remitted
reported respondent review revision section single special stay sub submission submitted supra tribunal upheld
urged versus vide view writ
"""
_PROCEDURE_STEMS = frozenset(stem(_PROCEDURE.split()))
_WORD = re.compile(r"[^\W\d_]+")
_LEFT_OUT = "the"  # a stop word, so that its neighbours do not pass for a phrase


def subject_text(text: str, fields: Mapping[str, Any]) -> str:
    """The words to cluster a judgment by. One that it never writes in lower case is taken for a name.

    >>> subject_text("Rao, learned Judge of Patna, evicted tenants.", {"sections": ["Section 3, Rent Act"]})
    'Rent Act the the the of the evicted tenants'
    """
    words = _WORD.findall(text[:MAX_CHARACTERS])
    common = [word for word in set(words) if word.islower()]
    kept = {word for word, root in zip(common, stem(common), strict=True) if root not in _PROCEDURE_STEMS}
    statutes = [section.partition(", ")[2] for section in listed(fields, "sections")]
    return " ".join([*statutes, *(word if word.lower() in kept else _LEFT_OUT for word in words)])
