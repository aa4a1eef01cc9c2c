"""Text from pages, as a terminal may show it."""

from rich.text import Text

from webmine.text.messages.terminal import printable


def plain(text: str, style: str = "") -> Text:
    """Text from a page, without the control characters that a terminal would obey."""
    return Text(printable(text), style)
