"""A handout in Markdown."""

import re
from collections.abc import Iterator

from webmine.features.reading_lists.handout.contents import Handout, Reading

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def as_markdown(handout: Handout) -> bytes:
    return ("\n\n".join(_blocks(handout)) + "\n").encode()


def _blocks(handout: Handout) -> Iterator[str]:
    yield f"# {_text(handout.title)}"
    for unit in handout.units:
        if unit.name:
            yield f"## {_text(unit.name)}"
        for topic in unit.topics:
            yield f"{'###' if unit.name else '##'} {_text(topic.name)}"
            yield from map(_entry, topic.readings) if topic.readings else [f"*{topic.why_empty}*"]


def _entry(reading: Reading) -> str:
    target = re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", reading.link)
    title = f"[{_text(reading.title)}]({target})" if target else _text(reading.title)
    section = f", section “{_text(reading.section)}”" if reading.section else ""
    facts = f" ({_text(reading.facts)})" if reading.facts else ""
    quotation = f"\n\n  > {_text(reading.quotation)}" if reading.quotation else ""
    return f"- {title}{section}{facts}{quotation}"


def _text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
