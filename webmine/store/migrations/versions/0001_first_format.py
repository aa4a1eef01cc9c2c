"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "kind", name=op.f("pk_analyses")),
    )
    op.create_table(
        "crawls",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("spider", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("closer", sa.Integer(), nullable=True),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("spent", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_crawls")),
        sa.UniqueConstraint("collection", "spider", "key", name=op.f("uq_crawls_collection_spider_key")),
    )
    op.create_table(
        "hosts",
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("holder", sa.Integer(), nullable=True),
        sa.Column("answered_at", sa.Double(), nullable=False),
        sa.Column("paused_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("host", name=op.f("pk_hosts")),
    )
    op.create_index(op.f("ix_hosts_paused_until"), "hosts", ["paused_until"], unique=False)
    op.create_table(
        "page_sets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_page_sets")),
        sa.UniqueConstraint("collection", "name", name=op.f("uq_page_sets_collection_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("word_count", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("stored_at", sa.Double(), nullable=False),
        sa.Column("duplicate_of", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pages")),
        sa.UniqueConstraint("collection", "url", name=op.f("uq_pages_collection_url")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_pages_collection_id_published_site"),
        "pages",
        ["collection", "id", "published", "site"],
        unique=False,
    )
    op.create_table(
        "sources",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "url", name=op.f("pk_sources")),
    )
    op.create_table(
        "taxonomies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("clustered", sa.Integer(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("evaluation", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("classifier", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_taxonomies")),
        sa.UniqueConstraint("collection", "name", name=op.f("uq_taxonomies_collection_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "timetable_marks",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("job", name=op.f("pk_timetable_marks")),
    )
    op.create_table(
        "categories",
        sa.Column("taxonomy_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("queries", sa.JSON(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("cohesion", sa.Double(), nullable=True),
        sa.Column("distinctness", sa.Double(), nullable=True),
        sa.Column("nearest", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["taxonomy_id"], ["taxonomies.id"], name=op.f("fk_categories_taxonomy_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("taxonomy_id", "number", name=op.f("pk_categories")),
    )
    op.create_table(
        "filings",
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("taxonomy_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("category", sa.Integer(), nullable=False),
        sa.Column("how", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("typicality", sa.Double(), nullable=False),
        sa.Column("x", sa.Double(), nullable=False),
        sa.Column("y", sa.Double(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_filings_page_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["taxonomy_id"], ["taxonomies.id"], name=op.f("fk_filings_taxonomy_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("page_id", "taxonomy_id", "part", name=op.f("pk_filings")),
    )
    op.create_index(
        op.f("ix_filings_taxonomy_id_category_part_typicality_page_id"),
        "filings",
        ["taxonomy_id", "category", "part", "typicality", "page_id"],
        unique=False,
    )
    op.create_table(
        "frontier",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("crawl_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=True),
        sa.Column("owner", sa.Integer(), nullable=True),
        sa.Column("round", sa.Integer(), nullable=True),
        sa.Column("fetched_at", sa.Double(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("page_id", sa.Integer(), nullable=True),
        sa.Column("stock_reply", sa.Text(), nullable=True),
        sa.Column("canonical", sa.Text(), nullable=True),
        sa.Column("etag", sa.Text(), nullable=True),
        sa.Column("last_modified", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("change", sa.Text(), nullable=True),
        sa.Column("revisit_after", sa.Double(), nullable=True),
        sa.Column("relevance", sa.Double(), nullable=True),
        sa.Column("pagerank", sa.Double(), nullable=True),
        sa.Column("hub", sa.Double(), nullable=True),
        sa.Column("hints", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("links", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], name=op.f("fk_frontier_crawl_id")),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_frontier_page_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_frontier")),
        sa.UniqueConstraint("crawl_id", "url", name=op.f("uq_frontier_crawl_id_url")),
    )
    op.create_index(op.f("ix_frontier_crawl_id_number"), "frontier", ["crawl_id", "number"], unique=False)
    op.create_index(
        op.f("ix_frontier_crawl_id_state_cost_id"),
        "frontier",
        ["crawl_id", "state", "cost", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_frontier_crawl_id_stock_reply"), "frontier", ["crawl_id", "stock_reply"], unique=False
    )
    op.create_index(op.f("ix_frontier_page_id"), "frontier", ["page_id"], unique=False)
    op.create_table(
        "page_parts",
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("records", sa.LargeBinary(), nullable=True),
        sa.Column("segments", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_page_parts_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("page_id", name=op.f("pk_page_parts")),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("job", sa.Text(), nullable=True),
        sa.Column("spider", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("crawl_id", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("remaining", sa.Integer(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("process_started_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], name=op.f("fk_runs_crawl_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_index(op.f("ix_runs_status"), "runs", ["status"], unique=False)
    op.create_table(
        "searches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("keyword", sa.Text(), nullable=False),
        sa.Column("keyword_key", sa.Text(), nullable=False),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("searched_at", sa.Double(), nullable=False),
        sa.Column("crawl_id", sa.Integer(), nullable=True),
        sa.Column("round", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], name=op.f("fk_searches_crawl_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_searches")),
        sa.UniqueConstraint(
            "crawl_id", "round", "keyword_key", name=op.f("uq_searches_crawl_id_round_keyword_key")
        ),
    )
    op.create_index(
        op.f("ix_searches_collection_keyword_key"), "searches", ["collection", "keyword_key"], unique=False
    )
    op.create_table(
        "set_members",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_set_members_page_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["set_id"], ["page_sets.id"], name=op.f("fk_set_members_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "page_id", name=op.f("pk_set_members")),
    )
    op.create_index(op.f("ix_set_members_page_id"), "set_members", ["page_id"], unique=False)
    op.create_table(
        "taxonomy_steps",
        sa.Column("taxonomy_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("before", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["taxonomy_id"], ["taxonomies.id"], name=op.f("fk_taxonomy_steps_taxonomy_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("taxonomy_id", "revision", name=op.f("pk_taxonomy_steps")),
    )
    op.create_table(
        "results",
        sa.Column("search_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("snippet", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("page_id", sa.Integer(), nullable=True),
        sa.Column("keyword_count", sa.Integer(), nullable=True),
        sa.Column("word_count", sa.Integer(), nullable=True),
        sa.Column("density", sa.Double(), nullable=True),
        sa.Column("stuffed", sa.Boolean(), nullable=True),
        sa.Column("subjectivity", sa.Double(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("tier", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_results_page_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["search_id"], ["searches.id"], name=op.f("fk_results_search_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("search_id", "rank", name=op.f("pk_results")),
    )
    op.create_index(op.f("ix_results_page_id"), "results", ["page_id"], unique=False)
    op.create_index(op.f("ix_results_url"), "results", ["url"], unique=False)
    _create_full_text_index()


def _create_full_text_index() -> None:
    if op.get_bind().dialect.name == "sqlite":
        # The terms arrive tokenised, so FTS5 must split at spaces only.
        op.execute(
            "CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize=\"ascii tokenchars '+#._'''\")"
        )
        return
    op.execute(
        "CREATE TABLE page_terms (rowid integer PRIMARY KEY REFERENCES pages (id) ON DELETE CASCADE,"
        " length integer NOT NULL, counts jsonb NOT NULL, title text NOT NULL, body text NOT NULL)"
    )
    op.execute("CREATE INDEX ix_page_terms_counts ON page_terms USING gin (counts)")
