"""Words that people type in arguments and small files."""

from collections.abc import Iterable
from difflib import get_close_matches

ANSWERS = dict.fromkeys(("yes", "true", "on", "1"), True) | dict.fromkeys(("no", "false", "off", "0"), False)


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing if no known word is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(typed, known, 1))
