"""Text from pages and files, made safe to show in a terminal."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, without the characters that a terminal would obey instead of show."""
    return _CONTROL.sub(" ", text)
