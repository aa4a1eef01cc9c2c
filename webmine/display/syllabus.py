"""How a syllabus was understood, as a terminal shows it."""

from webmine.library.search.keywords import unit_title
from webmine.library.syllabus.reading import Syllabus
from webmine.text.messages.terminal import printable

_MOST_SHOWN = 12  # units, topics of a unit, and lines that were left out


def describe_syllabus(syllabus: Syllabus, in_full: bool = False) -> str:
    """A line for each unit with its topics, and one for each line of the file that was left out."""

    def first(entries: list[str]) -> list[str]:
        rest = 0 if in_full else len(entries) - _MOST_SHOWN
        return entries if rest <= 1 else [*entries[:_MOST_SHOWN], f"and {rest:,} more"]

    units = [
        (f"[{unit_title(unit)}] " if unit else "") + "; ".join(first(keywords))
        for unit, keywords in syllabus.units.items()
    ]
    left_out = [f'Left out "{text[:70]}": {why}' for text, why in syllabus.left_out]
    lines = (f"  {printable(line)}" for line in (*first(units), *first(left_out)))
    return "\n".join([f"The file holds {syllabus.summary}:", *lines])
