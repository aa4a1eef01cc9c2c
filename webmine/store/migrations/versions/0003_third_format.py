"""The third format."""

import hashlib
import json
import uuid

import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_gone_pages()
    _add_earlier_fields()
    op.add_column("syllabus_topics", sa.Column("keyword", sa.Text))
    _add_unfinished_tidyings()
    _add_warnings()
    _forget_sources_of_edited_pages()


def _add_gone_pages() -> None:
    """A page is marked if a digest or a fetch found it gone, and nothing has read it since."""
    op.add_column("pages", sa.Column("gone_at", sa.Double))
    is_gone = sa.text("gone_at IS NOT NULL")
    op.create_index("ix_pages_gone_at", "pages", ["gone_at"], sqlite_where=is_gone, postgresql_where=is_gone)
    absences = "('HTTP 404', 'HTTP 410', 'soft 404', 'missing')"
    op.execute(
        f"""
        WITH absent (page_id, at, crawl_id, round) AS (
            SELECT page_id, at, crawl_id, -1 FROM changes
            JOIN digests ON digests.id = digest_id JOIN runs ON runs.id = run_id WHERE kind = 'gone'
            UNION ALL
            SELECT page_id, fetched_at, crawl_id, round FROM frontier WHERE outcome IN {absences}
            UNION ALL
            SELECT pages.id, fetched_at, crawl_id, frontier.round FROM frontier
            JOIN crawls ON crawls.id = crawl_id
            JOIN pages ON pages.collection = crawls.collection AND pages.url = frontier.url
            WHERE outcome IN {absences} OR (outcome = 'ok' AND page_id <> pages.id)
        ), gone AS (
            SELECT page_id, min(at) AS at FROM absent JOIN pages ON pages.id = page_id
            WHERE at >= stored_at AND NOT EXISTS (
                SELECT 1 FROM frontier WHERE frontier.page_id = absent.page_id AND outcome = 'ok' AND (
                    fetched_at > at
                    OR (frontier.crawl_id + 0 = absent.crawl_id AND frontier.round = absent.round)
                )
            )
            GROUP BY page_id
        )
        UPDATE pages SET gone_at = gone.at FROM gone WHERE gone.page_id = pages.id
        """
    )


def _add_earlier_fields() -> None:
    op.add_column("page_versions", sa.Column("fields", sa.JSON))


def _add_unfinished_tidyings() -> None:
    op.create_table(
        "unfinished_tidyings",
        sa.Column("id", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("taxonomy_ids", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_unfinished_tidyings"),
    )


def _add_warnings() -> None:
    op.add_column("runs", sa.Column("warnings", sa.JSON))


def _forget_sources_of_edited_pages() -> None:
    """The second format has the checksum of each text as it was read. The first kept no such record."""
    op.add_column("pages", sa.Column("pipelines", sa.Text))
    connection = op.get_bind()
    with_sources = sa.text(
        "SELECT id, pages.collection, pages.url, digest, text, reading FROM pages JOIN sources"
        " ON sources.collection = pages.collection AND sources.url = pages.url"
        " WHERE reading IS NOT NULL AND id > :after ORDER BY id LIMIT 200"
    ).columns(reading=sa.JSON)
    after, collections = 0, set()
    while rows := connection.execute(with_sources, {"after": after}).all():
        after = rows[-1].id
        for row in filter(_is_edited, rows):
            _forget_source(connection, row)
            collections.add(row.collection)
    taxonomy_ids = sa.bindparam("none", [], sa.JSON)
    unfinished = sa.text(
        "INSERT INTO unfinished_tidyings (id, name, taxonomy_ids) VALUES (:id, :name, :none)"
    )
    for name in collections:
        connection.execute(unfinished.bindparams(taxonomy_ids), {"id": uuid.uuid4().hex, "name": name})


def _is_edited(row: sa.Row) -> bool:
    as_read = (row.reading or {}).get("checksums", {}).get("text")
    words = " ".join(row.text.split()).encode(errors="replace")
    checksum, digest = (hashlib.blake2b(words, digest_size=size).hexdigest() for size in (6, 12))
    return as_read not in (None, checksum) and digest == row.digest


def _forget_source(connection: sa.Connection, row: sa.Row) -> None:
    """Differences and versions go too, since they were made from the sources when reading options changed."""
    page = {"id": row.id, "collection": row.collection, "url": row.url}
    packed = connection.scalar(sa.text("SELECT outline FROM page_parts WHERE page_id = :id"), page)
    outline = [
        [kind, start, cue, length, level, anchor if kind == "page" else ""]
        for kind, start, cue, length, level, anchor in (
            json.loads(zstandard.decompress(packed)) if packed else []
        )
        if cue in row.text
    ]
    page["outline"] = zstandard.compress(json.dumps(outline).encode()) if outline else None
    for statement in (
        "DELETE FROM sources WHERE collection = :collection AND url = :url",
        "UPDATE page_parts SET records = NULL, segments = NULL, outline = :outline WHERE page_id = :id",
        "DELETE FROM page_versions WHERE page_id = :id",
        "DELETE FROM uncompared_pages WHERE page_id = :id AND earlier IS NOT NULL",
        "DELETE FROM changes WHERE page_id = :id AND kind = 'changed'",
        "UPDATE changes SET edits = NULL WHERE page_id = :id",
        "UPDATE results SET snippet = '' WHERE page_id = :id",
    ):
        connection.execute(sa.text(statement), page)
