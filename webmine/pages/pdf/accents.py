"""Put accents on their letters. TeX draws "é" as two characters, one over the other."""

import re
import unicodedata

from webmine.pages.pdf.glyphs import Box, Glyphs

_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_REACH = 120  # characters; PDFium may put an accent at the end of its letter's line


def accent_edits(glyphs: Glyphs) -> dict[int, str]:
    """What to write in place of the characters at some positions. An accent over no letter stays."""
    text = glyphs.text
    edits: dict[int, str] = {}
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        if (letter := _letter_under(glyphs, at)) is None:
            continue
        base = edits.get(letter) or _DOTTED.get(text[letter], text[letter])
        edits[letter] = unicodedata.normalize("NFC", base + _COMBINING[accent[0]])
        edits[at] = ""
    for at in list(edits):
        for space in (at - 1, at + 1):
            if text[space : space + 1] == " " and _is_inside_word(glyphs, space, edits):
                edits[space] = ""
    return edits


def _letter_under(glyphs: Glyphs, at: int) -> int | None:
    accent = glyphs.box(at)
    reach = 2 if glyphs.text[at].isascii() else _REACH  # ` ^ and ~ are common in code
    for distance in range(1, reach + 1):
        for position in (at + distance, at - distance):
            character = glyphs.text[position : position + 1]
            if character.isalpha() and character not in _COMBINING and _covers(accent, glyphs.box(position)):
                return position
    return None


def _covers(accent: Box, letter: Box) -> bool:
    overlap = min(accent.right, letter.right) - max(accent.left, letter.left)
    narrower = min(accent.right - accent.left, letter.right - letter.left)
    return overlap > 0.6 * narrower > 0 and abs(accent.bottom - letter.bottom) < 0.5 * (
        letter.top - letter.bottom
    )


def _is_inside_word(glyphs: Glyphs, space: int, edits: dict[int, str]) -> bool:
    """PDFium takes the step to or from an accent for a space."""
    kept = [
        position
        for position in range(max(0, space - 4), min(len(glyphs.text), space + 5))
        if edits.get(position, glyphs.text[position]).strip()
    ]
    before, after = [at for at in kept if at < space], [at for at in kept if at > space]
    if not before or not after:
        return False
    first, second = glyphs.box(before[-1]), glyphs.box(after[0])
    return abs(second.left - first.right) < 0.1 * (first.top - first.bottom)
