"""Pick a short quotation from a passage."""

import re

from webmine.text.matching.terms import stems_of
from webmine.text.sentences import sentences

MAX_CHARACTERS = 280
_FINISHED = re.compile(r"[.!?。！？।:][\"'”’)]?$")
_CODE = re.compile(r">>>|::=|[{};=]\s*$|\S=\S")
_DEFINES = re.compile(r"\b(?:(?:is|are) (?:an?|the|called|known as|used)|means?|refers? to|we call)\b")
_POINTS_AWAY = re.compile(
    r"(?i)(?:see|refer to|for (?:more|further|details)|(?:in )?this (?:chapter|section))\b"
)
_SHORTEST_SENTENCE = 30  # characters


def quotation(passage: str, heading: str, *names: str) -> str:
    """A few sentences in a row, from the first that says most of a name, or of those the first that defines.

    Headings, code and sentences that only point elsewhere come last.

    >>> quotation("Tides\\nHave the chart ready. A neap tide is the weakest of all.", "Tides", "neap")
    'A neap tide is the weakest of all.'
    >>> quotation("Error: key (city)=(Hull) is missing here.\\nSo the database refuses the row.", "", "key")
    'So the database refuses the row.'
    >>> quotation("We will now come back to the log.\\nA log is a list of all the changes.", "", "WAL", "log")
    'A log is a list of all the changes.'
    """
    wanted = [set(stems_of(name)) for name in names]
    lines = [line for line in passage.splitlines() if line.strip() and line.lstrip("# ") not in heading]
    starts = [
        (paragraph[place:], line.startswith("   ") and not place)
        for line in lines
        for paragraph in [sentences(line)]
        for place in range(len(paragraph))
    ]

    def worth(start: tuple[list[str], bool]) -> tuple[bool, bool, float, bool]:
        (first, *_), is_indented = start
        is_prose = len(first) >= _SHORTEST_SENTENCE and _FINISHED.search(first) and not _CODE.search(first)
        share = max(len(name.intersection(stems_of(first))) / (len(name) or 1) for name in wanted)
        defines = bool(share and _DEFINES.search(first))
        return bool(is_prose) and not is_indented, not _POINTS_AWAY.match(first), share, defines

    (quoted, *following), _ = max(starts, key=worth, default=([""], False))
    for sentence in following:
        if len(quoted) + len(sentence) >= MAX_CHARACTERS:
            break
        quoted += f" {sentence}" if quoted[-1] not in "。！？" else sentence
    quoted = " ".join(quoted.split())
    if len(quoted) <= MAX_CHARACTERS:
        return quoted
    return (quoted[:MAX_CHARACTERS].rpartition(" ")[0] or quoted[:MAX_CHARACTERS]) + "…"
