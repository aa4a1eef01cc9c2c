"""The names that users give things, in any script.

Python's `\\w` leaves out the vowel signs of Hindi, Tamil or Thai, and `isprintable` the joiners with which
Persian, Sinhala and Marathi are spelled.
"""

import unicodedata

_JOINERS = "\u200c\u200d"
_ANY_WORD_SIGN = "a"


def is_printable(name: str) -> bool:
    """Whether it shows on one line as it is typed."""
    return all(sign.isprintable() or sign in _JOINERS or unicodedata.category(sign) == "Zs" for sign in name)


def is_word_sign(sign: str) -> bool:
    return sign.isalnum() or sign in f"_{_JOINERS}" or unicodedata.category(sign).startswith("M")


def shape_of(name: str) -> str:
    """The name with `a` for each letter, digit or mark, so that a plain pattern can check it.

    >>> shape_of("कक्षा 7-b")
    'aaaaa a-a'
    """
    return "".join(_ANY_WORD_SIGN if is_word_sign(sign) else sign for sign in name)
