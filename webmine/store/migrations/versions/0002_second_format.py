"""The second format."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_passages()
    _add_languages()
    _add_syllabus()
    _add_reading_records()
    _add_citations()
    _add_housekeeping()
    _add_centres()
    _add_edit_order()
    _add_held_changes()
    _add_shapes()
    _add_changes()
    _add_webhook_calls()


def _add_passages() -> None:
    op.add_column("page_parts", sa.Column("outline", sa.LargeBinary))
    op.add_column("searches", sa.Column("method", sa.Text))
    op.add_column("searches", sa.Column("max_subjectivity", sa.Double))
    op.add_column("searches", sa.Column("advice", sa.Text))
    for name in ("passage", "passage_url", "passage_heading"):
        op.add_column("results", sa.Column(name, sa.Text))
    op.add_column("results", sa.Column("minutes", sa.Integer))
    op.create_table(
        "passage_vectors",
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_passage_vectors_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", "model", "digest", name="pk_passage_vectors"),
    )
    op.create_index("ix_passage_vectors_digest", "passage_vectors", ["digest"])


def _add_shapes() -> None:
    op.add_column("frontier", sa.Column("shape", sa.Text))
    for columns in (["crawl_id", "state", "host", "cost", "id"], ["crawl_id", "digest"]):
        op.create_index(f"ix_frontier_{'_'.join(columns)}", "frontier", columns)
    op.create_table(
        "crawl_hosts",
        sa.Column("crawl_id", sa.Integer, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("fetches", "copies")),
        sa.Column("shapes", sa.JSON),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], "fk_crawl_hosts_crawl_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("crawl_id", "host", name="pk_crawl_hosts"),
    )
    op.execute(
        "INSERT INTO crawl_hosts (crawl_id, host, fetches, copies) SELECT crawl_id, host, count(*), 0 "
        "FROM frontier JOIN crawls ON crawls.id = crawl_id AND crawls.round = frontier.round "
        "WHERE frontier.state = 'done' GROUP BY crawl_id, host"
    )


def _add_syllabus() -> None:
    op.create_table(
        "syllabus_topics",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("collection", "keyword_key", "unit")),
        sa.Column("position", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("collection", "keyword_key", name="pk_syllabus_topics"),
    )
    op.create_table(
        "tier_choices",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("collection", "keyword_key", "url", "tier")),
        sa.PrimaryKeyConstraint("collection", "keyword_key", "url", name="pk_tier_choices"),
    )


def _add_citations() -> None:
    """They are filled when the pages are indexed again."""
    op.create_table(
        "citations",
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("citation", sa.Text, nullable=False),
        sa.Column("is_own", sa.Boolean, nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("parallel", "name", "sentence", "main_citation")
        ),
        sa.Column("cited_id", sa.Integer),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_citations_page_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["cited_id"], ["pages.id"], "fk_citations_cited_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("page_id", "position", name="pk_citations"),
    )
    op.create_index("ix_citations_cited_id", "citations", ["cited_id"])
    op.create_table(
        "unlinked_judgments",
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], "fk_unlinked_judgments_page_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("page_id", name="pk_unlinked_judgments"),
    )


def _add_held_changes() -> None:
    op.create_table(
        "held_changes",
        sa.Column("frontier_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("pairs", "words", "old_words")),
        sa.Column("old_digest", sa.Text, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("is_absence", "deletes_page")),
        sa.Column("frontier_row", sa.JSON, nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("page", sa.LargeBinary),
        sa.ForeignKeyConstraint(
            ["frontier_id"], ["frontier.id"], "fk_held_changes_frontier_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("frontier_id", name="pk_held_changes"),
    )


def _add_changes() -> None:
    op.create_table(
        "uncompared_pages",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("page_id", "crawl_id")),
        sa.Column("is_judgment", sa.Boolean, nullable=False),
        sa.Column("earlier", sa.LargeBinary),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_uncompared_pages_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", name="pk_uncompared_pages"),
    )
    op.create_table(
        "page_versions",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("id", "page_id")),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("replaced_at", sa.Double, nullable=False),
        sa.Column("text", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_page_versions_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_page_versions"),
    )
    op.create_index("ix_page_versions_page_id", "page_versions", ["page_id"])
    op.create_table(
        "digests",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("is_first", sa.Boolean, nullable=False),
        sa.Column("failure", sa.Text),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], "fk_digests_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_digests"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_digests_collection", "digests", ["collection"])
    op.create_table(
        "changes",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("id", "digest_id")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "url")),
        sa.Column("page_id", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("keyword", "detail")),
        sa.Column("edits", sa.LargeBinary),
        sa.ForeignKeyConstraint(["digest_id"], ["digests.id"], "fk_changes_digest_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_changes_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
    )
    op.create_index("ix_changes_page_id", "changes", ["page_id"])
    op.create_index("ix_changes_digest_id_kind", "changes", ["digest_id", "kind"])


def _add_webhook_calls() -> None:
    op.create_table(
        "webhook_calls",
        sa.Column("batch", sa.Text, nullable=False),
        sa.Column("is_submitted", sa.Boolean, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("failure", sa.Text),
        sa.Column("noted_at", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("try_at", sa.Double),
        sa.PrimaryKeyConstraint("batch", "is_submitted", name="pk_webhook_calls"),
    )


def _add_centres() -> None:
    op.add_column("categories", sa.Column("language", sa.Text))
    op.create_table(
        "taxonomy_centres",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("taxonomy_id", "revision", "pages")),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["taxonomy_id"], ["taxonomies.id"], "fk_taxonomy_centres_taxonomy_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("taxonomy_id", name="pk_taxonomy_centres"),
    )


def _add_edit_order() -> None:
    op.add_column("categories", sa.Column("query_order", sa.JSON))
    op.add_column(
        "taxonomy_steps", sa.Column("undone", sa.Boolean, nullable=False, server_default=sa.false())
    )


def _add_housekeeping() -> None:
    op.create_table(
        "removals",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("collection", "address")),
        sa.Column("is_site", sa.Boolean, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("collection", "address", "is_site", name="pk_removals"),
    )
    op.create_table(
        "report_copies",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("machine", "folder", "name")),
        sa.Column("stale_at", sa.Double),
        sa.PrimaryKeyConstraint("machine", "folder", "name", name="pk_report_copies"),
    )
    op.create_table(
        "profiles",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("toml", sa.Text),
        sa.Column("saved_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_profiles"),
    )


def _add_reading_records() -> None:
    op.add_column("sources", sa.Column("reading", sa.JSON))


def _add_languages() -> None:
    """The index is emptied here, and filled again in short transactions when the store opens."""
    op.add_column("pages", sa.Column("language", sa.Text))
    op.create_index("ix_pages_collection_language", "pages", ["collection", "language"])
    op.create_table(
        "collection_words",
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("stemmer", sa.Text, nullable=False),
        sa.Column("word", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.PrimaryKeyConstraint("collection", "stemmer", "word", name="pk_collection_words"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "embedded_pages",
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("embedded_at", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_embedded_pages_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", "model", name="pk_embedded_pages"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "unindexed_pages",
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_unindexed_pages_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", name="pk_unindexed_pages"),
    )
    op.execute("INSERT INTO unindexed_pages SELECT id FROM pages")
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP TABLE page_terms")  # each collection makes its own
    else:
        op.execute("TRUNCATE page_terms")
        op.execute("ALTER TABLE page_terms ADD COLUMN collection text NOT NULL")
        op.execute("CREATE INDEX ix_page_terms_collection ON page_terms (collection, length)")
