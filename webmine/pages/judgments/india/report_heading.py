"""Read the heading of a law report: the parties, the date and the bench in brackets, each on its own lines.

Most are scans, so any line may have specks, and OCR garbles or skips a lone "v.". The date is the anchor.
"""

import re
from typing import NamedTuple

_OPENING = 900  # characters
_MOST_LINES = 16  # above the date, with the letters of the margin
_MONTH = r"(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[A-Z]{0,6}"
_DATE_AND_BENCH = re.compile(
    rf"^[^\n]{{0,8}}?(?P<date>(?:\d\d? )?\b{_MONTH}[ .]{{0,2}}\d[^\n]{{3,16}})\n\s*(?:[A-H]\s+)?"
    r"(?:[^\w\n]|_){0,5}?(?P<bench>[(\[{][^\]}]{5,250}?(?:[\]}]|J\W?\)|(?=\n\n))|[^\n]{5,200}JJ\b)",
    re.M | re.I,
)
_RANK = re.compile(r"[, ]\W?(?:JJ|C?J|CJI)\W*$|[A-Z]{3}, \S{2,3}\]$")  # or what OCR makes of "JJ"
_VERSUS = re.compile(r"(?i:\W*(?:[a-h]{1,2} |\w\w )?\W*(?:versus|v[sve]?|v/s|y)(?:\W+[a-h])?\W*)")
_NOT_A_PARTY = re.compile(r"S\.? ?C\.? ?R\b|INSC|COURT REPORTS|^[(\[].*(?:No|NO)s?\b.*[)\]]$")
_ENDS_A_PARTY = re.compile(r"\b(?:ORS|ANR|ETC|OTHERS|ANOTHER|LTD)\W*$")
_SPECKS = re.compile(
    r"^(?:[\W_]|[A-H][!|;:] |[A-H] (?=THE |MR|DR))+|(?:[^\w.,!)]|_|(?<=[ .:])[.,!]|(?<=\.) [A-H]\b)+$"
)
_LOWER_CASE_SPECKS = re.compile(r"^(?:[A-Z]?[a-z]{1,2} |[a-z]{3,6} (?=[‘'“]))+|(?:\W+[a-z]{1,2}|: \d)+\W*$")
_RANKS = {"J", "JJ", "CJ", "CJI", "CII", "CJL", "CI"}  # also as OCR reads them


class Heading(NamedTuple):
    petitioner: str
    respondent: str
    date: str
    bench: str  # its names, with commas between
    above: str  # all that stands before the date


def report_heading(text: str) -> Heading | None:
    if not (found := _DATE_AND_BENCH.search(text[:_OPENING])):
        return None
    above = text[: found.start()]
    lines = [line.strip() for line in above.splitlines() if line.strip() and not _NOT_A_PARTY.search(line)]
    versus = next((at for at, line in enumerate(lines) if at and _VERSUS.fullmatch(line)), None)
    has_rank = _RANK.search(found["bench"])
    if not 0 < len(lines) <= _MOST_LINES or "JURISDICTION" in above:
        return None  # a short order in the court's own layout, with a signature under its date
    if versus is not None and (has_rank or found["date"].isupper()):
        first, second = _names(lines[:versus]), _names(lines[versus + 1 :])
    elif has_rank:
        first, second = _split(_names(lines))
    else:
        return None
    day = re.sub(r"[,.;:]+", ", ", found["date"])
    return Heading(_party(first), _party(second), day, _bench(found["bench"]), above)


def _names(lines: list[str]) -> list[str]:
    """The lines without their specks, and without those that are nothing else."""
    lines = [_LOWER_CASE_SPECKS.sub("", line) if re.search("[A-Z]{4}", line) else line for line in lines]
    return [_SPECKS.sub("", line) for line in lines if re.search(r"[^\W\d_]{2}|[A-Z]\.[A-Z]", line)]


def _party(lines: list[str]) -> str:
    return " ".join(lines).rstrip(",")


def _split(lines: list[str]) -> tuple[list[str], list[str]]:
    """The two parties, where no line stands between them."""
    if len(parts := re.split(r" (?:v|vs|versus)\.? ", " ".join(lines), maxsplit=1, flags=re.I)) == 2:
        return parts[:1], parts[1:]
    if lines and re.match(r"(?:IN )?RE\b", lines[0], re.I):
        return lines, []
    end = next((at + 1 for at, line in enumerate(lines[:-1]) if _ENDS_A_PARTY.search(line)), 1)
    return lines[:end], lines[end:]


def _bench(printed: str) -> str:
    names, initials = [], ""
    for part in re.split(r"[,&]|\.?\b(?:AND|and)\b", " ".join(printed.replace("_", ".").split())):
        part = re.sub(r"^\W+|\W+$|\W+(?:JJ|CJI?)\W*$", "", part.replace("*", ""))
        if re.sub(r"\W", "", part) in _RANKS:
            continue
        if re.search(r"[^\W\d]{3}", part):
            names.append(initials + part)
            initials = ""
        elif part.isupper():  # a stop after initials was read as a comma
            initials = f"{part}. "
    return ", ".join(names)
