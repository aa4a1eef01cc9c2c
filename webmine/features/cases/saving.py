"""Save the citations of judgments with their pages."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, insert, select

from webmine.features.cases.schema import citations, unlinked_judgments
from webmine.store.database import upsert
from webmine.store.hooks import PagesById


def save_citations(connection: Connection, by_page: PagesById) -> None:
    """Replace what was saved for these pages. The judgments among them then wait to be linked."""
    connection.execute(delete(citations).where(citations.c.page_id.in_(by_page)))
    judgments = {page_id: page.citations for page_id, page in by_page.items() if page.citations is not None}
    rows = [
        row | {"page_id": page_id, "position": position, "main_citation": row["parallel"]}
        for page_id, found in judgments.items()
        for position, row in enumerate(found)
    ]
    if rows:
        connection.execute(insert(citations), rows)
    link_again(connection, judgments)


def unlink_citing(connection: Connection, _collection: str, page_ids: Sequence[int]) -> None:
    """The judgments that cite these pages are linked again, since a copy may stand in for one."""
    citing = select(citations.c.page_id).where(citations.c.cited_id.in_(page_ids)).distinct()
    link_again(connection, connection.scalars(citing).all())


def link_again(connection: Connection, page_ids: Iterable[int]) -> None:
    """Have the citations in these pages' collections linked anew before they are next read."""
    if rows := [{"page_id": page_id} for page_id in page_ids]:
        connection.execute(upsert(connection, unlinked_judgments).on_conflict_do_nothing(), rows)
