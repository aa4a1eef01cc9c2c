"""Take one line of a syllabus apart: its heading word, its number or bullet, its words and its hours."""

import re
from collections import Counter
from dataclasses import dataclass, field

from webmine.errors import InputError

SEVERAL_COLUMNS = (
    "there are several columns, and none is headed keyword. "
    "Add that heading, or put one keyword on each line."
)
_UNIT_WORDS = "unit|module|block|theme|unidad|unidade|unité|unità|einheit|modul|módulo|modulo|इकाई"
_OTHER_WORDS = (
    "part|section|semester|term|chapter|week|lecture|lesson|session|day|topic|lab"
    "|kapitel|chapitre|capítulo|woche|semaine|semana|tema"
)
_SPELT_NUMBERS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_LABEL = re.compile(
    rf"(?:(?P<unit>{_UNIT_WORDS})|(?P<other>{_OTHER_WORDS}))s?(?:[ \t.:#–—-]*(?=\d)|[ \t:–—-]+)"
    rf"(?P<number>\d{{1,3}}(?:[.–-]\d{{1,2}})?|(?-i:[IVX]+)"
    rf"|(?:[ivx]+|[a-h]|{_SPELT_NUMBERS})(?= *(?:[-–—:.)(\t]|$)))"
    r"(?:(?P<separator> *(?:[-–—:)\t]|\.(?!\w))[-–—:.\s]*|$)|\s+)",
    re.I,
)
_FIRST_NUMBERS = ("0", "1", "01", "i", "a", "one")
_MARKDOWN = re.compile(r"(#{1,6})\s+")
_BOLD = re.compile(r"(\*\*|__)(.+?)\1(?=$|[\s:])")
_BULLET = re.compile(r"(?:[•◦▪▫■□●○‣⁃∙·➢➤►✓✔☐\uf000-\uf0ff]\s*|[-*+–—>]\s+|o(?:\t|  )\s*)(?:\[[ xX]\]\s+)?")
_COUNTER = re.compile(
    r"\(?(?P<letter>[a-zA-Z]|[ivx]+|[IVX]+)(?:\)\s*|(?P<dot>\.)\s+)(?=\S)"
    r"|\(?(?P<number>\d{1,3}(?:\.\d{1,2})*)"
    r"(?:(?P<closed>[.):]\s+|\)|\.(?=[^\W\d]{2})|\s*\t\s*)|\s+(?:[-–—]\s+)?)(?=\S)"
)
_TIME_WORD = (
    r"(?:(?:contact|lecture|teaching|lab) )?(?:hours?|hrs?|h|periods?|lectures?|lessons?|sessions?|classes"
    r"|class|weeks?|days?|minutes|mins?|marks|credits?|stunden?|std|horas?|heures?)\b\.?"
)
_AMOUNT = r"\d{1,3}(?:[.,]\d{1,2}|½| ?[-–+] ?\d{1,2})?"
TIME = (
    rf"(?:(?:approx\.? |about |~)?{_AMOUNT} ?(?:{_TIME_WORD}|(?-i:[LTP])\b)|{_TIME_WORD} ?[:=-] ?{_AMOUNT})"
)
_HOURS = re.compile(
    rf"[(\[] ?{TIME}(?:[ ,;+/]{{1,3}}{TIME})* ?[)\]]|(?:[-–—:,;|] |\t|\.\.\.|  ){TIME}$|\t{_AMOUNT}$", re.I
)
_ONLY_HOURS = re.compile(TIME, re.I)
_BRACKETED_NUMBER = re.compile(r" [(\[]\d{1,2}[)\]]$")
_HEADING_HOURS = re.compile(rf" {TIME}$|{_BRACKETED_NUMBER.pattern}|(?-i:(?<=[A-Z]{{4}})) \d{{1,2}}$", re.I)


@dataclass
class TypedLine:
    """A line of a syllabus. `text` is what is left of it without marks and hours."""

    place: str
    typed: str
    indent: int = 0
    unit: str = ""  # from a table's unit column
    also: str = ""  # from its column of other names
    follows_gap: bool = False
    is_underlined: bool = False
    text: str = field(init=False, default="")
    heading: str = ""  # the kind of heading that it looks like: "unit", "week", "##", ":"
    label: str = ""  # "Unit 2"
    mark: str = ""  # the kind of list mark: "-", "1", "1.1", "a", "A"
    number: tuple[int, ...] = ()


def take_apart(lines: list[TypedLine]) -> None:
    """Fill in each line's parts. The other lines tell whether "2.4" or "Chapter 11" belongs to the words."""
    for line in lines:
        _read_emphasis(line)
    _read_labels(lines)
    _read_counters(lines)
    hours_are_bare = 2 * sum(bool(_BRACKETED_NUMBER.search(line.text)) for line in lines) > len(lines)
    only_hours = [line for line in lines if _ONLY_HOURS.fullmatch(line.text) and not line.mark]
    for line in only_hours:
        if line.label or len(only_hours) > 1:  # one alone may be the topic "24 hours"
            line.text = ""
    for line in lines:
        text = _HOURS.sub(" ", line.text).strip()
        if text != line.text:
            text = text.strip("-–—,;.\t ")
        if "\t" in text and not line.unit and not line.heading:
            raise InputError(f"{line.place}: {SEVERAL_COLUMNS}")
        if text.endswith(":") and not line.mark.startswith("-"):
            line.heading = line.heading or ":"
        text = " ".join(text.removesuffix(":").split())
        line.text = _BRACKETED_NUMBER.sub("", text) if hours_are_bare else text


def heading_name(line: TypedLine) -> str:
    """The name of the unit that a heading opens, as in "Unit 2: Quality"."""
    return ": ".join(filter(None, (line.label, _HEADING_HOURS.sub("", line.text))))


def _read_emphasis(line: TypedLine) -> None:
    text = line.typed.strip()
    if markdown := _MARKDOWN.match(text):
        line.heading, text = markdown[1], text[markdown.end() :].removesuffix(f" {markdown[1]}")
    elif bullet := _BULLET.match(text):
        line.mark, text = "-", text[bullet.end() :]
    elif line.is_underlined:
        line.heading = "underlined"
    if (bold := _BOLD.match(text)) and not (bold[1] == "__" and bold[2].isidentifier()):  # not __init__
        line.heading = line.heading or ("" if line.mark else "bold")
        text = bold[2] + text[bold.end() :]
    line.text = text


def _read_labels(lines: list[TypedLine]) -> None:
    labelled = [(line, label) for line in lines if (label := _LABEL.match(line.text))]
    counted = {
        (label["other"] or "").lower() for _, label in labelled if label["number"].lower() in _FIRST_NUMBERS
    } - {"section", "day"}
    for line, label in labelled:
        word = (label["other"] or "").lower()
        stands_apart = label["separator"] is not None and (word != "section" or label["number"][1:2] == "")
        if label["unit"] or word == "week" or word in counted or stands_apart:
            line.heading, line.label = word or "unit", line.text[: label.end("number")].replace("\t", " ")
            line.text = line.text[label.end() :]
            line.number = (int(label["number"]),) if label["number"].isdecimal() else ()


def _read_counters(lines: list[TypedLine]) -> None:
    counters = [None if line.label else _COUNTER.match(line.text) for line in lines]
    letters = {counter["letter"] for counter in counters if counter}
    is_lettered = any(letters >= pair for pair in ({"a", "b"}, {"A", "B"}, {"i", "ii"}, {"I", "II"}))
    # "1 Kings" and "2 Kings" differ only in their numbers, which therefore number no list.
    words_after = {_number(counter): counter.string[counter.end() :] for counter in counters if counter}
    siblings = Counter(number[:-1] for number in words_after if number)
    counts_up = (1,) in words_after and any(
        words_after.get(second, words_after[1,]) != words_after[1,] for second in ((2,), (1, 1))
    )
    unit = count = 0  # the last number of a unit, and of a plain numbered line
    for line, counter in zip(lines, counters, strict=True):
        if counter and counter["letter"]:
            if is_lettered or not counter["dot"]:  # not E. coli
                line.mark, line.text = "A" if counter["letter"].isupper() else "a", line.text[counter.end() :]
        elif counter:
            number = _number(counter)
            if len(number) == 1:
                fits = counts_up and number[0] in (1, count + 1)
            else:
                is_next = number[0] in (unit, unit + 1) and (number[-1] == 1 or (1, 1) in words_after)
                fits = 0 < number[0] < 100 and (is_next or siblings[number[:-1]] > 1)
            if counter["closed"] or fits:
                line.mark, line.number = ".".join("1" * len(number)), number
                line.text = line.text[counter.end() :]
                count = number[0] if len(number) == 1 else count
        if line.label or len(line.number) > 1 or line.number == (unit + 1,):
            unit = line.number[0] if line.number else unit + 1


def _number(counter: re.Match[str]) -> tuple[int, ...]:
    return tuple(map(int, counter["number"].split("."))) if counter["number"] else ()
