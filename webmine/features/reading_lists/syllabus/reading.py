"""Read a syllabus or a list of keywords, as it was typed, pasted or saved from a spreadsheet."""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import lxml.html

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import MAX_KEYWORD_CHARACTERS, clean_keyword, keyword_key
from webmine.features.reading_lists.syllabus.lines import SEVERAL_COLUMNS, TypedLine, take_apart
from webmine.features.reading_lists.syllabus.names import names_in, split_names
from webmine.features.reading_lists.syllabus.outline import OutlinePart, read_outline, split_lone_line
from webmine.files.tables import TABLE_SUFFIXES, Row, read_rows
from webmine.outcomes import NotRead
from webmine.pages.typed_files import decode_saved
from webmine.text.messages.wording import counted

MAX_LINES = 20_000
MAX_LINE_CHARACTERS = 5000
MAX_OTHER_NAMES = 10
_KEYWORD_COLUMN = {
    "keyword": (
        *("key phrase", "search keyword", "search term", "search word", "query", "queries"),
        *("topic", "topic name", "topic title", "topics covered", "term"),
    )
}
# Columns that group topics; the first that has values counts. The last gives a numbered unit its name.
_UNIT_COLUMNS = {
    **{word: (f"{word} no", f"{word} number") for word in ("unit", "module", "chapter", "section", "week")},
    "unit name": ("unit title", "module name", "module title", "chapter name", "chapter title"),
}
_NAMES_COLUMN = {"also": ("also called", "also known as", "aka", "other name", "synonym", "alias", "aliases")}
_RULE = re.compile(r"[-=_*#.~─—–]{3,}")
_NUMBER = re.compile(r"[\d\s.,:/%-]*")
_HEADINGS = {f"h{level}": "#" * (level + 1) for level in range(1, 6)}  # a single # would start a comment


class Topic(NamedTuple):
    keyword: str
    unit: str = ""
    other_names: tuple[str, ...] = ()
    typed: str = ""  # with its brackets, if the keyword is without them


@dataclass(frozen=True)
class Syllabus:
    topics: list[Topic]  # distinct, in the file's order
    left_out: list[tuple[str, str]]  # text, and what it was taken for

    @property
    def units(self) -> dict[str, list[str]]:
        """The keywords of each unit. Those outside any unit are under ""."""
        units: dict[str, list[str]] = {}
        for topic in self.topics:
            units.setdefault(topic.unit, []).append(topic.keyword)
        return units

    def continuing(self, keys: Container[str]) -> "Syllabus":
        """A topic that a collection knows with its brackets keeps them, and so its searches and pins."""
        topics = [
            Topic(one.typed, one.unit, (one.keyword, *one.other_names))
            if one.typed and keyword_key(one.typed) in keys
            else one
            for one in self.topics
        ]
        return replace(self, topics=topics)

    @property
    def summary(self) -> str:
        """For example "4 topics in 2 units"."""
        named = len(self.units.keys() - {""})
        return counted(len(self.topics), "topic") + (f" in {counted(named, 'unit')}" if named else "")


def read_syllabus(path: str | Path) -> Syllabus:
    """The topics of a text, Markdown, Word, CSV, Excel or JSON file. Raises InputError, naming the line."""
    path = Path(path).expanduser()
    if path.suffix.lower() != ".docx":
        return _syllabus_in(path)

    try:
        text = _word_as_text(path.read_bytes())
    except (OSError, NotRead) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "syllabus.txt")
        copy.write_text(text, encoding="utf-8")
        try:
            return _syllabus_in(copy)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(path))) from error


def _syllabus_in(path: Path) -> Syllabus:
    lines, is_typed = _lines_of(path)
    has_unit_column = any(line.unit for line in lines)
    topics: dict[str, Topic] = {}
    spellings: dict[str, str] = {}  # a unit that is typed in several ways keeps the first
    left_out = []
    taken = read_outline(lines, has_unit_column, path.suffix.lower() == ".md")
    taken = split_lone_line(taken) if is_typed else taken
    in_row, shared = Counter(part.line.place for part in taken if part.topic), _shared_keywords(taken)
    for line, text, unit, why in taken:
        if why or not text:
            left_out.append((" ".join(line.typed.split()), why or "a heading"))
            continue
        unit = spellings.setdefault(keyword_key(unit).rstrip("."), unit)
        if line.also and in_row[line.place] > 1:
            left_out.append((line.also, f"other names beside several topics, such as {text}"))
        try:
            topic = _topic(text, unit, line.also if in_row[line.place] == 1 else "", shared)
        except InputError as error:
            raise InputError(f"{line.place}: {error}") from error
        if topics.setdefault(keyword_key(text), topic) is not topic:
            left_out.append((topic.keyword, "a repeat"))
    if not topics:
        raise InputError(f"{path} holds no keywords. Put one on each line, or in a column headed keyword.")
    return Syllabus(list(topics.values()), left_out)


def _shared_keywords(taken: list[OutlinePart]) -> set[str]:
    """The keys of topics that only their brackets tell apart: "Java (island)", "Java (language)"."""
    typed = {keyword_key(part.topic): part.topic[:MAX_KEYWORD_CHARACTERS] for part in taken}
    uses = Counter(keyword_key(split_names(text)[0]) for text in typed.values())
    return {key for key, count in uses.items() if count > 1}


def _topic(text: str, unit: str, also: str, shared: set[str]) -> Topic:
    typed = clean_keyword(text)
    keyword, names = split_names(typed)
    if keyword_key(keyword) in shared:
        keyword, names = typed, []
    others = {keyword_key(name): clean_keyword(name) for name in names + names_in(also)}
    others.pop(keyword_key(keyword), None)
    if len(others) > MAX_OTHER_NAMES:
        keyword, others = typed, {}  # a list of the topic's contents
        if also:
            raise InputError(f"{keyword!r} has over {MAX_OTHER_NAMES} other names. Keep the most usual.")
    return Topic(
        clean_keyword(keyword), unit and clean_keyword(unit), (*others.values(),), typed * (typed != keyword)
    )


def _lines_of(path: Path) -> tuple[list[TypedLine], bool]:
    """The lines, and whether they are plain text rather than the cells of a table."""
    if path.suffix.lower() == ".pdf":
        raise InputError(f"{path}: a syllabus is not read from PDF. Copy its text into a .txt file.")
    rows = list(islice(read_rows(path, _KEYWORD_COLUMN, header_optional=True), MAX_LINES + 1))
    if len(rows) > MAX_LINES:
        raise InputError(f"{path} has over {MAX_LINES:,} lines. Split it into several files.")
    has_header = bool(rows) and not rows[0].unnamed
    if path.suffix.lower() not in TABLE_SUFFIXES:
        typed = [line.rstrip() for line in decode_saved(path.read_bytes()).text.splitlines()]
        # Under a header such as "Topics:", lines that were not split into cells are still plain text.
        if not has_header or {row.values["keyword"] for row in rows} <= set(map(str.strip, typed)):
            return _checked(_text_lines(path, typed)), True
    if has_header:
        columns = _KEYWORD_COLUMN | _UNIT_COLUMNS | _NAMES_COLUMN
        return _checked(_named_lines(list(read_rows(path, columns, header_optional=True)))), False
    return _checked(_unnamed_lines(rows)), False


def _checked(lines: Iterable[TypedLine]) -> list[TypedLine]:
    """The lines without rules such as "-----", which mark the line above them as a heading."""
    kept: list[TypedLine] = []
    after_rule = False
    for line in lines:
        if len(line.typed + line.also) > MAX_LINE_CHARACTERS:
            raise InputError(f"{line.place}: the line is over {MAX_LINE_CHARACTERS:,} characters long.")
        is_rule = bool(_RULE.fullmatch(line.typed.strip()))
        if not is_rule:
            line.follows_gap |= after_rule
            kept.append(line)
        elif kept and not line.follows_gap and (kept[-1].follows_gap or len(kept) == 1):
            kept[-1].is_underlined = abs(len(line.typed.strip()) - len(kept[-1].typed)) < 3
        after_rule = is_rule
    return kept


def _text_lines(path: Path, typed: list[str]) -> Iterator[TypedLine]:
    for number, (above, line) in enumerate(pairwise(["", *typed]), 1):
        if text := line.strip().replace("\xa0", " "):
            spaced = line.expandtabs(4)
            indent = len(spaced) - len(spaced.lstrip())
            yield TypedLine(f"{path}, line {number}", text, indent, follows_gap=not above)


def _named_lines(rows: list[Row]) -> Iterator[TypedLine]:
    word = next((word for word in _UNIT_COLUMNS if any(row.values[word] for row in rows)), "unit")
    names = [_unit_of(row, word) for row in rows]
    # Where a unit is named only once, as in merged cells, it holds for the rows below.
    fills_down = not any(name and name == below for name, below in pairwise(names))
    unit = ""
    for row, name in zip(rows, names, strict=True):
        unit = name or (unit if fills_down else "")
        for text in filter(str.strip, row.values["keyword"].splitlines()):
            yield TypedLine(row.place, text, unit=unit, also=row.values["also"])


def _unit_of(row: Row, word: str) -> str:
    value, name = row.values[word][:MAX_LINE_CHARACTERS], row.values["unit name"]
    name = "" if word == "unit name" else name
    if value[:1].isdecimal() and _NUMBER.fullmatch(value) and (name or word != "unit"):
        value = f"{word.capitalize()} {value}"
    line = TypedLine(row.place, ": ".join(filter(None, (value, name))))
    take_apart([line])
    return ": ".join(filter(None, (line.label, line.text)))


def _unnamed_lines(rows: list[Row]) -> Iterator[TypedLine]:
    """Without a header, the words are still plain to see beside empty or numbered cells."""
    worded = [[n for n, cell in enumerate(row.unnamed) if not _NUMBER.fullmatch(cell)] for row in rows]
    usual = max((columns[0] for columns in worded if columns), default=0)
    for row, columns in zip(rows, worded, strict=True):
        if len(columns) > 1:
            raise InputError(f"{row.place}: {SEVERAL_COLUMNS}")
        column = columns[0] if columns else usual
        if column < len(row.unnamed) and row.unnamed[column]:
            text = row.unnamed[column].lstrip(",;")  # empty cells of a CSV file that was not split
            yield TypedLine(row.place, text, indent=4 * (column + len(row.unnamed[column]) - len(text)))


def _word_as_text(body: bytes) -> str:
    """As a person would type it: headings as in Markdown, lists indented, and tabs between cells."""
    from webmine.pages.office.word import word_to_html

    text = io.StringIO()
    for block in lxml.html.fragment_fromstring(word_to_html(body), create_parent=True):
        for line_break in block.iter("br"):
            line_break.tail = f"\n{line_break.tail or ''}"
        if block.tag == "table":
            csv.writer(text, delimiter="\t").writerows(_rows(block))
        elif block.tag in ("ul", "ol"):
            for item in block.iter("li"):
                own_words = "".join(item.xpath("text() | *[not(self::ul or self::ol)]//text()"))
                text.write(f"{'  ' * len(list(item.iterancestors('li')))}- {own_words}\n")
        elif block.tag in _HEADINGS:
            text.write(f"\n{_HEADINGS[block.tag]} {block.text_content()}\n")
        else:
            is_bold = block.text_content() == block.findtext("strong")
            text.write(f"**{block.text_content()}**\n" if is_bold else f"{block.text_content()}\n")
    return text.getvalue()


def _cell_text(cell: lxml.html.HtmlElement) -> str:
    for paragraph in cell.iter("p", "li", *_HEADINGS):
        paragraph.text = f"\n{paragraph.text or ''}"
    return str(cell.text_content()).strip()


def _rows(table: lxml.html.HtmlElement) -> Iterator[list[str]]:
    """The text of each row's cells, with an empty one wherever a cell above is merged downwards."""
    merged_until: dict[int, int] = {}
    for number, row in enumerate(table.iter("tr")):
        texts: list[str] = []
        for cell in row:
            while merged_until.get(len(texts), 0) > number:
                texts.append("")
            merged_until[len(texts)] = number + int(cell.get("rowspan", 1))
            texts.append(_cell_text(cell))
        yield texts
