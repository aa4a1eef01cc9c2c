"""What a Word document leaves to be worked out: inherited formatting, and the numbers of its paragraphs."""

import re
from collections import defaultdict
from functools import cache
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element as Element

_LEVELS = 9
_DEEPEST_STYLE = 20
_LONGEST_LABEL = 100
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x"}
_ROMAN |= {9: "ix", 5: "v", 4: "iv", 1: "i"}
_IN_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen "
    "Fifteen Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth "
    "Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth",
}


def attribute(element: Element, name: str) -> str:
    """Strict and transitional files have different namespaces."""
    return element.get(element.tag.rpartition("}")[0] + "}" + name, "")


def setting(element: Element, path: str) -> str | None:
    """The value of a property such as "pPr/pStyle". A switch that is on may have none."""
    found = element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else attribute(found, "val")


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class Styles:
    def __init__(self, styles: Element) -> None:
        self._by_id = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        self.lineage, self.setting = cache(self._lineage), cache(self._setting)

    def _lineage(self, name: str | None) -> list[str]:
        """The style, and those that it is based on."""
        names: list[str] = []
        while name in self._by_id and len(names) < _DEEPEST_STYLE:
            names.append(name)
            name = setting(self._by_id[name], "basedOn")
        return names

    def _setting(self, name: str | None, path: str) -> str | None:
        values = (setting(self._by_id[each], path) for each in self.lineage(name))
        return next((value for value in values if value is not None), None)


class _Level(NamedTuple):
    form: str = "decimal"
    text: str = ""  # such as "%1.%2"
    start: int = 0
    restarts_after: int = _LEVELS  # only an item of so many outer levels starts it again
    is_legal: bool = False  # all its parts are figures
    style: str | None = None


class _List(NamedTuple):
    definition: str  # the lists of one definition count on from each other
    levels: dict[int, _Level]
    restarted: set[int]  # the levels that start again at their first use in this list


class Numbering:
    """Counts paragraphs, which must be given in order."""

    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        definitions = {attribute(one, "abstractNumId"): one for one in numbering.iterfind("{*}abstractNum")}
        levels = {name: _levels_in(definition) for name, definition in definitions.items()}
        links = {name: setting(definition, "numStyleLink") for name, definition in definitions.items()}
        uses = {attribute(use, "numId"): use for use in numbering.iterfind("{*}num")}
        names = {number: setting(use, "abstractNumId") or "" for number, use in uses.items()}
        self._lists = {}
        for number, name in names.items():
            name = names.get(styles.setting(links.get(name), "pPr/numPr/numId") or "", name)
            own = self._lists[number] = _List(name, dict(levels.get(name, {})), set())
            for override in uses[number].iterfind("{*}lvlOverride"):
                own.levels.update(_levels_in(override))
                depth, start = _number(attribute(override, "ilvl")), setting(override, "startOverride")
                if start and depth in own.levels:
                    own.levels[depth] = own.levels[depth]._replace(start=_number(start))
                    own.restarted.add(depth)

    def place_of(self, paragraph: Element) -> tuple[str, int] | None:
        """The paragraph's list and its depth there, by its own properties or else by its style's."""
        style = setting(paragraph, "pPr/pStyle")
        number = setting(paragraph, "pPr/numPr/numId") or self._styles.setting(style, "pPr/numPr/numId")
        if number not in self._lists:
            return None
        levels = self._lists[number].levels
        linked = (
            str(at) for name in self._styles.lineage(style) for at in levels if levels[at].style == name
        )
        depth = setting(paragraph, "pPr/numPr/ilvl") or next(linked, None)
        at = _number(depth or self._styles.setting(style, "pPr/numPr/ilvl"))
        return (number, at) if at in levels else None

    def next_label(self, number: str, depth: int) -> str:
        """Such as "2.1" or "(a)"; nothing for a bullet."""
        definition, levels, restarted = self._lists[number]
        counts, own = self._counts[definition], levels[depth]
        for at, level in levels.items():
            if (at > depth and depth < level.restarts_after) or (at <= depth and at in restarted):
                counts.pop(at, None)
            if at <= depth:
                counts[at] = counts[at] + (at == depth) if at in counts else level.start
                restarted.discard(at)

        def shown(part: re.Match[str]) -> str:
            level = levels.get(at := int(part[1]) - 1, _Level())
            form = "decimal" if own.is_legal and level.form != "decimalZero" else level.form
            return written_as(form, counts.get(at, level.start))

        return "" if own.form == "bullet" else re.sub(r"%([1-9])", shown, own.text).strip()


def _levels_in(parent: Element) -> dict[int, _Level]:
    return {
        _number(attribute(level, "ilvl")): _Level(
            setting(level, "numFmt") or setting(level, "AlternateContent/Fallback/numFmt") or "decimal",
            (setting(level, "lvlText") or "")[:_LONGEST_LABEL],
            _number(setting(level, "start")),
            _number(setting(level, "lvlRestart") or str(_LEVELS)),
            is_on(setting(level, "isLgl")),
            setting(level, "pStyle"),
        )
        for level in islice(parent.iterfind("{*}lvl"), _LEVELS)
    }


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else 0


def written_as(form: str, number: int) -> str:
    """
    >>> [written_as(form, 28) for form in ("lowerLetter", "upperRoman", "ordinal", "koreanDigital")]
    ['bb', 'XXVIII', '28th', '28']
    """
    text = str(number)
    if form in ("none", "bullet"):
        return ""
    if form == "decimalZero":
        return text.zfill(2)
    if form == "ordinal":
        return text + {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < number % 100 < 14 else number % 10, "th")
    if form in _IN_WORDS and 0 < number <= 20:
        return _IN_WORDS[form].split()[number - 1]
    if form.endswith("Letter") and 0 < number <= 780:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
