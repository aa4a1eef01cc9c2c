"""The third format."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_gone_pages()
    _add_earlier_fields()
    op.add_column("syllabus_topics", sa.Column("keyword", sa.Text))
    _add_unfinished_tidyings()
    _add_warnings()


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
