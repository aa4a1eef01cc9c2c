"""The tables that features share. A change to any table needs a migration; a test compares the two.

Times are seconds since 1970, by the database's clock, so that workers on many machines agree.
"""

from functools import cache

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    select,
    text,
)

from webmine.registry import parts

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite numbers rows by itself only for a key declared as INTEGER, which is 64 bits wide there.
_WIDE_ID = BigInteger().with_variant(Integer, "sqlite")
_IS_COPY = text("duplicate_of IS NOT NULL")
_HAS_GONE = text("gone_at IS NOT NULL")

# Pages that were read. A page keeps its id when it is read again, and no id is ever reused.
pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("published", Date),
    Column("word_count", Integer, nullable=False),
    Column("label", Text),
    Column("stored_at", Double, nullable=False),
    Column("language", Text),  # ISO 639-1; empty if the text is too short to tell
    Column("gone_at", Double),  # when its site was found to have it no more
    Column("duplicate_of", Text),  # the URL of the earlier page that this one copies
    Column("digest", Text, nullable=False),  # of the text
    Column("pipelines", Text),  # stands for the user's code that it passed; see store/saving.py
    Column("reader", Integer),  # the READER that made its text; empty if the text was given
    Column("signature", LargeBinary, nullable=False),  # for finding near-duplicates
    Column("fields", JSON, nullable=False),
    Column("text", Text, nullable=False),  # last, so that SQLite reads the others without it
    UniqueConstraint("collection", "url"),
    Index(None, "collection", "id", "published", "site"),
    Index(None, "collection", "language"),
    Index(None, "collection", "duplicate_of", sqlite_where=_IS_COPY, postgresql_where=_IS_COPY),
    Index(None, "gone_at", sqlite_where=_HAS_GONE, postgresql_where=_HAS_GONE),
    sqlite_autoincrement=True,
)

# From the index, since SQLite has to pass a row's whole text to reach `gone_at`.
_gone = pages.alias("gone")
gone_page_ids = select(_gone.c.id).where(_gone.c.gone_at.is_not(None))
is_live = pages.c.id.not_in(gone_page_ids)

# Compressed JSON (see packing.py).
page_parts = Table(
    "page_parts",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("records", LargeBinary),
    Column("segments", LargeBinary),
    Column("outline", LargeBinary),
)

# The compressed bytes as fetched. Scans have a source but no page.
sources = Table(
    "sources",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("content_type", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("reading", JSON(none_as_null=True)),  # see pages/sources.py
)

# One job: a spider with the arguments that decide what it fetches. Each rerun is a new round.
crawls = Table(
    "crawls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("spider", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("state", Text, nullable=False),  # open, closing or finished
    Column("closer", Integer),  # the run that does the closing analysis
    Column("scope", Text, nullable=False),  # arguments that may change without making it another job
    Column("spent", Integer, nullable=False),  # pages of this round that count towards max_pages
    UniqueConstraint("collection", "spider", "key"),
)

# Every address that a crawl has seen: the queue, the seen set and the log of outcomes in one.
frontier = Table(
    "frontier",
    metadata,
    Column("id", _WIDE_ID, primary_key=True),
    Column("crawl_id", ForeignKey("crawls.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("state", Text, nullable=False),  # waiting, leased or done
    Column("cost", Double, nullable=False),  # the lowest is taken first
    Column("depth", Integer, nullable=False),
    Column("number", BigInteger),  # in a numbered archive
    Column("owner", Integer),  # the run that holds the lease
    Column("round", Integer),  # of the last fetch
    Column("fetched_at", Double),
    Column("outcome", Text),
    Column("detail", Text),
    Column("page_id", ForeignKey("pages.id", ondelete="SET NULL"), index=True),
    Column("stock_reply", Text),  # equal for numbers that got the same suspicious answer
    Column("canonical", Text),  # what the page gives as its true address, if that is another
    Column("etag", Text),
    Column("last_modified", Text),
    Column("digest", Text),
    Column("change", Text),  # new, changed, unchanged or gone
    Column("revisit_after", Double),  # seconds from fetched_at
    Column("relevance", Double),
    Column("pagerank", Double),
    Column("hub", Double),
    Column("hints", JSON(none_as_null=True)),  # what the spider knew when it queued the address
    Column("links", JSON(none_as_null=True)),  # ids of the rows that a focused crawl's page links to
    Column("shape", Text),  # see crawling/links/shapes.py
    UniqueConstraint("crawl_id", "url"),
    Index(None, "crawl_id", "state", "cost", "id"),
    Index(None, "crawl_id", "state", "host", "cost", "id"),
    Index(None, "crawl_id", "digest"),
    Index(None, "crawl_id", "number"),
    Index(None, "crawl_id", "stock_reply"),
)

# What the workers of a crawl that follows links know of each host.
crawl_hosts = Table(
    "crawl_hosts",
    metadata,
    Column("crawl_id", ForeignKey("crawls.id", ondelete="CASCADE"), primary_key=True),
    Column("host", Text, primary_key=True),
    Column("fetches", Integer, nullable=False),  # in this round, as are the copies
    Column("copies", Integer, nullable=False),
    Column("shapes", JSON(none_as_null=True)),
)

# Answers that would replace much of a stored page, until the round's end shows whether they are a notice.
held_changes = Table(
    "held_changes",
    metadata,
    Column("frontier_id", ForeignKey("frontier.id", ondelete="CASCADE"), primary_key=True),
    Column("pairs", LargeBinary, nullable=False),  # this and the next two are hashes; see text/notices.py
    Column("words", LargeBinary, nullable=False),
    Column("old_words", LargeBinary, nullable=False),
    Column("old_digest", Text, nullable=False),
    Column("is_absence", Boolean, nullable=False),
    Column("deletes_page", Boolean, nullable=False),
    Column("frontier_row", JSON, nullable=False),  # the values for the address, once the change is accepted
    Column("url", Text),
    Column("page", LargeBinary),
)

# Whose turn it is at a host, across all crawls and machines.
hosts = Table(
    "hosts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("holder", Integer),  # the run whose request is on the wire
    Column("answered_at", Double, nullable=False),
    Column("paused_until", Double, nullable=False, index=True),
)

# One process working on a crawl.
runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("job", Text),  # Scrapyd's id
    Column("spider", Text, nullable=False),
    Column("collection", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("crawl_id", ForeignKey("crawls.id")),
    Column("status", Text, nullable=False, index=True),  # running, finished, failed, stopped or died
    Column("started_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),  # the last heartbeat; the end, once it has ended
    Column("counts", JSON, nullable=False),  # outcome: number of addresses
    Column("remaining", Integer),
    Column("error", Text),
    Column("machine", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("process_started_at", Double, nullable=False),
    Column("warnings", JSON(none_as_null=True)),
    Column("hints", JSON(none_as_null=True)),  # of the error and the warnings, by their text
)
is_running = runs.c.status == "running"

searches = Table(
    "searches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("keyword", Text, nullable=False),
    Column("keyword_key", Text, nullable=False),
    Column("engine", Text, nullable=False),
    Column("searched_at", Double, nullable=False),
    Column("crawl_id", ForeignKey("crawls.id")),
    Column("round", Integer),
    Column("method", Text),  # how its tiers were made; empty until they are
    Column("max_subjectivity", Double),
    Column("advice", Text),  # what to try, when no result is high
    Column("coverage", Text),  # which parts of the keyword the results explain, if it has parts
    UniqueConstraint("crawl_id", "round", "keyword_key"),
    Index(None, "collection", "keyword_key"),
)

results = Table(
    "results",
    metadata,
    Column("search_id", ForeignKey("searches.id", ondelete="CASCADE"), primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("url", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),  # the page's own once it is read, the engine's until then
    Column("snippet", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("detail", Text),
    Column("page_id", ForeignKey("pages.id", ondelete="SET NULL"), index=True),
    Column("keyword_count", Integer),
    Column("word_count", Integer),
    Column("density", Double),
    Column("stuffed", Boolean),
    Column("subjectivity", Double),
    Column("score", Double),
    Column("tier", Text),
    Column("reason", Text),
    Column("passage", Text),  # the text that answers the keyword best
    Column("passage_url", Text),
    Column("passage_heading", Text),
    Column("minutes", Integer),  # to read what passage_url leads to
)

# The latest analysis of each kind, kept for the report.
analyses = Table(
    "analyses",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("data", JSON, nullable=False),
)

page_sets = Table(
    "page_sets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("origin", Text, nullable=False),  # how it was made, for people to read
    UniqueConstraint("collection", "name"),
    sqlite_autoincrement=True,
)

set_members = Table(
    "set_members",
    metadata,
    Column("set_id", ForeignKey("page_sets.id", ondelete="CASCADE"), primary_key=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# For `word*` and "did you mean". The index, whose tables differ by database, has only stems.
collection_words = Table(
    "collection_words",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("stemmer", Text, primary_key=True),
    # Sorted by code point, so that the words with one beginning are a range.
    Column("word", Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True),
    sqlite_with_rowid=False,
)

# For filters on fields. All but the page are hashes; see fulltext/fields.py.
field_words = Table(
    "field_words",
    metadata,
    Column("word", BigInteger, primary_key=True),
    Column("field", BigInteger, primary_key=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("entry", BigInteger, primary_key=True),
    Index(None, "page_id", "word"),
    sqlite_with_rowid=False,
)

passage_vectors = Table(
    "passage_vectors",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("digest", BigInteger, primary_key=True),  # of the text that was embedded
    Column("vector", LargeBinary, nullable=False),  # one signed byte a dimension
    Index(None, "digest"),
)

# Pages of which every passage has its vector in passage_vectors.
embedded_pages = Table(
    "embedded_pages",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("embedded_at", Double, nullable=False),
    sqlite_with_rowid=False,
)

# A row outlasts its collection until no word of the deleted pages is left.
unfinished_tidyings = Table(
    "unfinished_tidyings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),  # the collection's
    Column("touched", JSON, nullable=False),
)

# Named filter profiles.
profiles = Table(
    "profiles",
    metadata,
    Column("name", Text, primary_key=True),
    Column("toml", Text),  # empty once it is deleted, so that an old file on some node stays deleted too
    Column("saved_at", Double, nullable=False),  # by the node's clock, as it is compared with files' times
)


@cache
def all_tables() -> list[Table]:
    """These tables and those of every feature's `schema.py`, each after those that it refers to."""
    parts("schema")
    return metadata.sorted_tables
