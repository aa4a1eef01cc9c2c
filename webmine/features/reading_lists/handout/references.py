"""A handout's readings as BibTeX and RIS, for reference managers such as Zotero."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from webmine.features.reading_lists.handout.contents import Handout, Reading

_TEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    # BibTeX counts a brace even after a backslash.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass
class _Reference:
    reading: Reading
    accessed: date | None
    tags: list[str] = field(default_factory=list)  # its units and topics

    @property
    def note(self) -> str:
        section = f"Section: {self.reading.section}." if self.reading.section else ""
        minutes = f"{self.reading.minutes} min to read." if self.reading.minutes else ""
        return f"{section} {minutes}".strip()


def as_bibtex(handout: Handout) -> bytes:
    entries = []
    uses: Counter[str] = Counter()
    for reference in _references(handout):
        reading, published = reference.reading, reference.reading.published
        key = _key(reading)
        uses[key] += 1
        texts = {
            "title": reading.title,
            "howpublished": reading.site,
            "year": str(published.year) if published else "",
            "date": published.isoformat() if published else "",
            "urldate": reference.accessed.isoformat() if reference.accessed else "",
            "abstract": reading.quotation,
            "note": reference.note,
            "keywords": ", ".join(tag.replace(",", "") for tag in reference.tags),
        }
        fields = {name: f"{{{text.translate(_TEX_ESCAPES)}}}" for name, text in texts.items() if text}
        fields["title"] = f"{{{fields['title']}}}"  # the second braces keep its capitals
        fields |= {"month": _MONTHS[published.month - 1]} if published else {}
        fields |= {"url": f"{{{reading.link}}}"} if reading.link else {}
        lines = "".join(f"  {name} = {value},\n" for name, value in fields.items())
        entries.append(f"@misc{{{key}{f'-{uses[key]}' if uses[key] > 1 else ''},\n{lines}}}\n")
    return "\n".join(entries).encode()


def as_ris(handout: Handout) -> bytes:
    lines = []
    for reference in _references(handout):
        reading, published = reference.reading, reference.reading.published
        fields = [
            ("TY", "ELEC"),
            ("TI", reading.title),
            ("T2", reading.site),
            ("PY", str(published.year) if published else ""),
            ("DA", f"{published:%Y/%m/%d}" if published else ""),
            ("UR", reading.link.replace(";", "%3B")),  # in RIS, a semicolon separates addresses
            ("Y2", f"{reference.accessed:%Y/%m/%d}" if reference.accessed else ""),
            ("AB", reading.quotation),
            ("N1", reference.note),
            *(("KW", tag) for tag in reference.tags),
        ]
        lines += [*(f"{tag}  - {value}" for tag, value in fields if value), "ER  - ", ""]
    return "".join(f"{line}\r\n" for line in lines).encode()


def _references(handout: Handout) -> list[_Reference]:
    """One for each reading, however many topics it serves.

    RIS has no comments, and Zotero shows none of BibTeX's, so a last entry names the topics that are missing.
    """
    references: dict[tuple[str, str], _Reference] = {}
    for unit in handout.units:
        for topic in unit.topics:
            for reading in topic.readings:
                new = _Reference(reading, topic.searched_on)
                tags = references.setdefault((reading.link, reading.title), new).tags
                tags += [tag for tag in (unit.name, topic.name) if tag and tag not in tags]
    if missing := "; ".join(handout.unsearched):
        notice = Reading("Topics that have not been searched yet", "", "", "", None, None, missing)
        return [*references.values(), _Reference(notice, None)]
    return list(references.values())


def _key(reading: Reading) -> str:
    """A citation key of ASCII letters and digits, from the title's first words and the year."""
    plain = unicodedata.normalize("NFKD", reading.title).encode("ascii", "ignore").decode().lower()
    words = "".join(re.findall(r"[a-z]{3,}", plain)[:2])[:30] or "page"
    return words + (str(reading.published.year) if reading.published else "")
