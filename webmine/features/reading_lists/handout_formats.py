"""A handout as a web page, Markdown or Word, and as BibTeX or RIS for reference managers such as Zotero."""

import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from webmine.errors import InputError
from webmine.features.reading_lists.handout import Handout, HandoutReading, gather_handout
from webmine.files.atomic import chosen_file
from webmine.store.database import Collection
from webmine.toolkit.templating import asset, file_environment

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_LONGEST_PROPERTY = 255  # in a Word document
_TEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    # BibTeX counts a brace even after a backslash.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def write_handout(collection: Collection, path: Path, title: str | None = None) -> Handout:
    """Returns what was written. The file appears whole or not at all."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A handout cannot be named {path.name!r}. End it in {', '.join(FORMATS)}.")
    handout = gather_handout(collection, title)
    with chosen_file(path.expanduser()) as draft:
        draft.write_bytes(FORMATS[path.suffix.lower()](handout))
    return handout


def as_html(handout: Handout) -> bytes:
    template = file_environment().get_template("reading_lists/handout.html")
    return template.render(handout=handout, styles=asset("handout.css")).encode()


def as_markdown(handout: Handout) -> bytes:
    blocks = [f"# {_escaped(handout.title)}"]
    for unit, topics in handout.units.items():
        if unit:
            blocks.append(f"## {_escaped(unit)}")
        if time := handout.times.get(unit):
            blocks.append(f"*{time}*")
        for topic in topics:
            blocks.append(f"{'###' if unit else '##'} {_escaped(topic.name)}")
            blocks += map(_escaped, topic.note)
            blocks += map(_markdown_entry, topic.readings) if topic.readings else [f"*{topic.why_empty}*"]
    return ("\n\n".join(blocks) + "\n").encode()


def _markdown_entry(reading: HandoutReading) -> str:
    target = re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", reading.link)
    title = f"[{_escaped(reading.title)}]({target})" if target else _escaped(reading.title)
    facts = f" ({_escaped(reading.facts)})" if reading.facts else ""
    quotation = f"\n\n  > {_escaped(reading.quotation)}" if reading.quotation else ""
    return f"- {title}{_escaped(reading.part)}{facts}{quotation}"


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def as_word(handout: Handout) -> bytes:
    """In Word's own styles, so that it is easy to restyle."""
    document = _empty_document(handout.title)
    document.add_heading(handout.title, 0)
    for unit, topics in handout.units.items():
        if unit:
            document.add_heading(unit, 1)
        if time := handout.times.get(unit):
            document.add_paragraph().add_run(time, "Source")
        for topic in topics:
            document.add_heading(topic.name, 2 if unit else 1)
            for paragraph in topic.note:
                document.add_paragraph(paragraph)
            for reading in topic.readings:
                _add_reading(document, reading)
            if not topic.readings:
                document.add_paragraph().add_run(topic.why_empty).italic = True
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _empty_document(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:_LONGEST_PROPERTY], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font
    link.underline, link.color.rgb = True, RGBColor(0x14, 0x65, 0x6E)
    source = document.styles.add_style("Source", WD_STYLE_TYPE.CHARACTER).font
    source.size, source.color.rgb = Pt(9), RGBColor(0x55, 0x55, 0x55)
    document.styles["Quote"].paragraph_format.left_indent = Pt(18)
    return document


def _add_reading(document: Document, reading: HandoutReading) -> None:
    entry = document.add_paragraph(style="List Bullet")
    entry.paragraph_format.keep_together = True
    entry.paragraph_format.keep_with_next = bool(reading.quotation)
    title = entry.add_run(reading.title, "Hyperlink" if reading.link else None)
    if reading.link:  # python-docx reads hyperlinks but cannot write them
        target = entry.part.relate_to(reading.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = OxmlElement("w:hyperlink", {qn("r:id"): target})
        title.element.addprevious(link)
        link.append(title.element)
    entry.add_run(reading.part)
    for line in filter(None, (reading.facts, reading.link)):  # on paper, the address must be spelt out
        entry.add_run(f"\n{line}", "Source")
    if reading.quotation:
        document.add_paragraph(f"“{reading.quotation}”", "Quote")


@dataclass
class _Reference:
    reading: HandoutReading
    accessed: date | None
    tags: list[str] = field(default_factory=list)  # its units and topics
    notes: list[str] = field(default_factory=list)  # on its topics

    @property
    def note(self) -> str:
        section = f"Section: {self.reading.section}." if self.reading.section else ""
        minutes = f"{self.reading.minutes} min to read." if self.reading.minutes else ""
        return " ".join(filter(None, (section, minutes, *self.notes)))

    @property
    def source(self) -> str:
        return ", ".join(filter(None, (self.reading.book, self.reading.site)))


def as_bibtex(handout: Handout) -> bytes:
    entries = []
    uses: Counter[str] = Counter()
    for reference in _references(handout):
        reading, published = reference.reading, reference.reading.published
        key = _citation_key(reading)
        uses[key] += 1
        texts = {
            "author": " and ".join(reading.authors),
            "title": reading.title,
            "howpublished": reference.source,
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
        kind = "book" if reading.is_book else "misc"
        entries.append(f"@{kind}{{{key}{f'-{uses[key]}' if uses[key] > 1 else ''},\n{lines}}}\n")
    return "\n".join(entries).encode()


def as_ris(handout: Handout) -> bytes:
    lines = []
    for reference in _references(handout):
        reading, published = reference.reading, reference.reading.published
        fields = [
            ("TY", "BOOK" if reading.is_book else "ELEC"),
            *(("AU", author) for author in reading.authors),
            ("TI", reading.title),
            ("T2", reference.source),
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
    references: dict[tuple[str, str, str], _Reference] = {}
    for unit, topics in handout.units.items():
        for topic in topics:
            notes = [f"{topic.name}: {' '.join(topic.note)}"] if topic.note else []
            for reading in topic.readings or [_notice(f"Note on {topic.name}", "")] * len(notes):
                new = _Reference(reading, topic.searched_on if reading.link else None)
                own = references.setdefault((reading.link, reading.title, reading.section), new)
                own.tags += [tag for tag in (unit, topic.name) if tag and tag not in own.tags]
                own.notes += notes
    if missing := "; ".join(topic.name for topic in handout.topics if not topic.searched_on):
        notice = _notice("Topics that have not been searched yet", missing)
        return [*references.values(), _Reference(notice, None)]
    return list(references.values())


def _notice(title: str, text: str) -> HandoutReading:
    return HandoutReading(title, "", "", "", None, None, text)


def _citation_key(reading: HandoutReading) -> str:
    """ASCII letters and digits, from the title's first words and the year."""
    plain = unicodedata.normalize("NFKD", reading.title).encode("ascii", "ignore").decode().lower()
    words = "".join(re.findall(r"[a-z]{3,}", plain)[:2])[:30] or "page"
    return words + (str(reading.published.year) if reading.published else "")


FORMATS = {".html": as_html, ".md": as_markdown, ".docx": as_word, ".bib": as_bibtex, ".ris": as_ris}
