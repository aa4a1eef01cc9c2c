"""What a page shows that is not in its stored text."""

from sqlalchemy import Connection, select

from webmine.store.packing import unpack_segments
from webmine.store.schema import page_parts


def left_out(connection: Connection, page_id: int, text: str) -> list[str]:
    """The lines that `text` lacks, segment by segment. What a profile blocked is not stored, so not here."""
    packed = connection.scalar(select(page_parts.c.segments).where(page_parts.c.page_id == page_id))
    lines, whole = set(map(_plain, text.split("\n"))), _plain(text)
    pieces = []
    for segment in unpack_segments(packed):
        missing = [line for line in segment.text.split("\n") if line.strip() and _plain(line) not in lines]
        # A PDF or a judgment may break the lines of its text elsewhere than those of its segments.
        if missing and not (segment.is_content and _plain(segment.text) in whole):
            pieces.append("\n".join(missing))
    return pieces


def _plain(text: str) -> str:
    return " ".join(text.split())
