"""What a page is called in lists. One that has no title goes by its first line, which is not stored."""

from sqlalchemy import Dialect, Text, TypeDecorator, case, func, literal, type_coerce

from webmine.store.schema import pages

_LONGEST_LINE = 100
_OPENING = 400  # characters of a text that are read for its first line
_UNTITLED = "\n"  # marks a text's opening, since no title has a line break


def first_line(text: str) -> str:
    """The first line with a word in it, cut to the length of a title.

    >>> first_line("\\n---\\n# Tides \\nThe sea rises."), first_line("word " * 30)[-10:]
    ('Tides', 'word word…')
    """
    lines = (line for line in text[:_OPENING].splitlines() if any(map(str.isalnum, line)))
    line = " ".join(next(lines, "").split()).lstrip("# ")
    if len(line) <= _LONGEST_LINE:
        return line
    return line[: max(line.rfind(" ", 0, _LONGEST_LINE), _LONGEST_LINE - 20)].rstrip(",;:") + "…"


class _TitleOrOpening(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return first_line(value) if value and value.startswith(_UNTITLED) else value


# Select it in place of `pages.c.title`. It reads the text only of a page without a title.
shown_title = type_coerce(
    case(
        (pages.c.title == "", literal(_UNTITLED, Text) + func.substr(pages.c.text, 1, _OPENING)),
        else_=pages.c.title,
    ),
    _TitleOrOpening,
).label("title")
