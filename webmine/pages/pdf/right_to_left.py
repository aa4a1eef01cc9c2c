"""Read Arabic, Hebrew and other right-to-left text from the places of its letters.

A PDF draws such text as it is seen, and PDFium's own order for it depends on the program that wrote the file.
"""

import re
import unicodedata
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate
from statistics import median

from webmine.pages.pdf.glyphs import LINE_END_HYPHEN, Glyphs

_SCRIPTS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # without their digits
RIGHT_TO_LEFT = re.compile(f"[{_SCRIPTS}]")
_LEFT_TO_RIGHT = re.compile(rf"[^\W\d_{_SCRIPTS}]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_LIGATURES = {"".join(sorted(letters)): letters for letters in ("لا", "لأ", "لإ", "لآ", "لله", "الله")}
# These match a string with a letter for each glyph: R and L for the directions, D for a digit, else itself.
_LEFT_TO_RIGHT_RUN = re.compile(r"(?:D+[.,:/]?)*L(?:[^R]*[LD])?[+#]*|D+(?:[-.,:/٫٬]D+)*%?")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"[()\[\]«»]")
_PAIRS = {bracket: tuple(pair) for pair in ("()", "[]", "«»") for bracket in pair}


@dataclass(slots=True)
class Cluster:
    """A letter with its vowel marks, or a ligature."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    pen: float = (
        0  # where it is drawn from; joined letters can overlap too far for their boxes to tell the order
    )


def is_mostly_right_to_left(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def rows(glyphs: Glyphs, edits: dict[int, str]) -> list[list[Cluster]]:
    """The page's rows from the top down, each from left to right, with spaces between its words."""
    letters: list[Cluster] = []
    marks: list[Cluster] = []
    previous = None
    for position, drawn in enumerate(glyphs.text):
        text = edits.get(position, drawn).replace(LINE_END_HYPHEN, "-")
        if not text or (text.isspace() and not glyphs.is_drawn(position)):
            continue
        box = glyphs.box(position)
        pen, baseline = glyphs.origin(position)
        cluster = Cluster(text, box.left, box.right, baseline, glyphs.font_size(position), pen)
        is_level = previous and (previous.bottom, previous.top) == (box.bottom, box.top)
        if unicodedata.category(text[0]) == "Mn":
            if is_level and letters and abs(box.right - letters[-1].left) < 0.01:
                letters[-1].text, letters[-1].left = letters[-1].text + text, box.left
            else:
                marks.append(cluster)
        elif letters and box == previous and not text.isspace():
            ligature = letters[-1].text + text
            letters[-1].text = _LIGATURES.get("".join(sorted(ligature)), ligature)
        else:
            letters.append(cluster)
        previous = box
    found: list[list[Cluster]] = []
    for letter in sorted(letters, key=lambda each: -each.baseline):
        if not found or found[-1][-1].baseline - letter.baseline > 0.35 * max(
            letter.size, found[-1][-1].size
        ):
            found.append([])
        found[-1].append(letter)
    for row in found:
        row.sort(key=lambda letter: (letter.pen, _middle(letter)))
    _attach(marks, found)
    return [spaced for row in found if (spaced := _with_spaces(row))]


def in_reading_order(clusters: list[Cluster], page_is_right_to_left: bool) -> str:
    """The text of clusters given from left to right. Numbers and Latin words keep their direction."""
    texts = [cluster.text for cluster in clusters]
    kinds = "".join(map(_direction, texts))
    if "R" not in kinds:
        return "".join(texts)
    if kinds.count("R") * (2 if page_is_right_to_left else 1) > kinds.count("L"):
        text = _turned(texts, kinds)
    else:
        for run in reversed(list(_RIGHT_TO_LEFT_RUN.finditer(kinds))):
            texts[run.start() : run.end()] = [_turned(texts[run.start() : run.end()], run[0])]
        text = "".join(texts)
    return _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)


def _turned(texts: list[str], kinds: str) -> str:
    texts = list(texts)
    for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
        texts[run.start() : run.end()] = texts[run.start() : run.end()][::-1]
    return _BRACKET.sub(_facing_its_words, "".join(reversed(texts)))


def _facing_its_words(bracket: re.Match[str]) -> str:
    """Some files name a bracket by its shape and some by its meaning, so the spaces beside it decide."""
    before, after = bracket.string[: bracket.start()][-1:], bracket.string[bracket.end() :][:1]
    opening, closing = _PAIRS[bracket[0]]
    if not before.strip() and after.strip():
        return opening
    return closing if before.strip() and not after.isalnum() else bracket[0]


def _direction(text: str) -> str:
    if text[0].isdigit():
        return "D"
    if RIGHT_TO_LEFT.match(text):
        return "R"
    return "L" if text[0].isalpha() else text[0]


def _middle(cluster: Cluster) -> float:
    return (cluster.left + cluster.right) / 2


def _attach(marks: list[Cluster], found: list[list[Cluster]]) -> None:
    """Add each mark to the nearest letter of the nearest row."""
    baselines = [median(letter.baseline for letter in row) for row in found] if marks else []
    for mark in marks if found else []:
        _, row = min(zip(baselines, found, strict=True), key=lambda pair: abs(pair[0] - mark.baseline))
        at = bisect(row, _middle(mark), key=_middle)
        if near := [letter for letter in row[max(0, at - 2) : at + 2] if not letter.text.isspace()]:
            min(near, key=lambda letter: abs(_middle(letter) - _middle(mark))).text += mark.text


def _with_spaces(row: list[Cluster]) -> list[Cluster]:
    """The row with one space wherever it draws any. A row that draws none gets one at each gap."""
    letters = [cluster for cluster in row if not cluster.text.isspace()]
    spaces = [cluster for cluster in row if cluster.text.isspace()]
    reached = list(accumulate((letter.right for letter in letters), max))
    gaps = {at: letters[at].left - reached[at - 1] for at in range(1, len(letters))}
    if all(space.left == space.right for space in spaces):
        spaces = []  # PDFium guessed them, and guesses badly beside a vowel mark
    breaks = set()
    for at, gap in gaps.items():
        turns = {_direction(letter.text) for letter in letters[at - 1 : at + 1]} in ({"R", "L"}, {"R", "D"})
        if gap > (0.7 if spaces and not turns else 0.13) * letters[at].size:
            breaks.add(at)
    for space in spaces:
        at = bisect(letters, _middle(space), key=_middle)
        if space.left == space.right:  # PDFium may put a space of no width one glyph from its place
            at = max((at, at + 1), key=lambda each: gaps.get(each, 0))
        breaks.add(at)
    spaced = letters[:1]
    for at, letter in enumerate(letters[1:], 1):
        if at in breaks:
            spaced.append(Cluster(" ", reached[at - 1], letter.left, letter.baseline, letter.size))
        spaced.append(letter)
    return spaced
