"""The third format."""

import hashlib
import json
import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op
from more_itertools import chunked

from webmine.address_keys import Keys
from webmine.pages.judgments.fields import is_judgment
from webmine.store.fulltext.fields import index_fields
from webmine.store.fulltext.index import Index
from webmine.store.packing import compress, decompress
from webmine.store.prepared import citations_of, language_and_terms
from webmine.text.languages import is_english
from webmine.text.messages.progress import progress_bar
from webmine.text.tokens import tokenize
from webmine.urls import keys_in

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_gone_pages()
    _let_go_of_gone_pages()
    op.add_column("page_versions", sa.Column("fields", sa.JSON))
    op.add_column("syllabus_topics", sa.Column("keyword", sa.Text))
    _add_unfinished_tidyings()
    _add_judgment_copies()
    op.add_column("searches", sa.Column("coverage", sa.Text))
    op.add_column("runs", sa.Column("warnings", sa.JSON))
    op.add_column("runs", sa.Column("hints", sa.JSON))
    _record_readings()
    _index_without_english_stems()
    _forget_sources_of_edited_pages()
    _add_corrections()
    _mask_keys()
    _index_listed_pages()
    _add_field_words()
    _add_revisions()
    _add_items()
    is_copy = sa.text("duplicate_of IS NOT NULL")
    copies = "ix_pages_collection_duplicate_of", "pages", ["collection", "duplicate_of"]
    op.create_index(*copies, sqlite_where=is_copy, postgresql_where=is_copy)


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind(), resolve_fks=False)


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


def _let_go_of_gone_pages() -> None:
    """The first live copy of a gone page becomes the original, and citations are linked anew."""
    op.execute(
        """
        WITH heirs AS (
            SELECT kept.id, first_value(kept.url) OVER (PARTITION BY gone.id ORDER BY kept.id) AS url
            FROM pages kept CROSS JOIN pages gone
            WHERE gone.collection = kept.collection AND gone.url = kept.duplicate_of
                AND gone.gone_at IS NOT NULL AND kept.gone_at IS NULL
        )
        UPDATE pages SET duplicate_of = nullif(heirs.url, pages.url) FROM heirs WHERE heirs.id = pages.id
        """
    )
    op.execute(
        "INSERT INTO unlinked_judgments (page_id) SELECT id FROM pages WHERE gone_at IS NOT NULL "
        "ON CONFLICT DO NOTHING"
    )


def _add_unfinished_tidyings() -> None:
    op.create_table(
        "unfinished_tidyings",
        sa.Column("id", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("touched", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_unfinished_tidyings"),
    )


def _add_field_words() -> None:
    key = "word", "field", "page_id", "entry"
    op.create_table(
        "field_words",
        *(sa.Column(name, sa.Integer if name == "page_id" else sa.BigInteger) for name in key),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_field_words_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint(*key, name="pk_field_words"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_field_words_page_id_word", "field_words", ["page_id", "word"])
    connection, pages = op.get_bind(), _table("pages")
    some, after = sa.select(*pages.c["id", "label", "fields"]).order_by(pages.c.id).limit(500), 0
    while rows := connection.execute(some.where(pages.c.id > after)).all():
        index_fields(connection, rows)
        after = rows[-1].id


def _add_revisions() -> None:
    """A page counts as added when it was last stored. No passage had an id yet."""
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("page_id", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("address", sa.Text),
        sa.Column("passages", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
    )
    op.execute("INSERT INTO revisions (collection, page_id, at) SELECT collection, id, stored_at FROM pages")
    op.execute(
        "INSERT INTO revisions (collection, page_id, at, address) "
        "SELECT collection, id, gone_at, url FROM pages WHERE gone_at IS NOT NULL"
    )
    op.create_index("ix_revisions_collection_at", "revisions", ["collection", "at"])
    op.create_index("ix_revisions_page_id_at", "revisions", ["page_id", "at"])


def _add_judgment_copies() -> None:
    """They are found when the citations are next linked."""
    op.create_table(
        "judgment_copies",
        sa.Column("page_id", sa.Integer),
        sa.Column("judgment", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], "fk_judgment_copies_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", name="pk_judgment_copies"),
    )
    op.execute(
        "INSERT INTO unlinked_judgments (page_id) SELECT DISTINCT page_id FROM citations WHERE true "
        "ON CONFLICT DO NOTHING"
    )


def _add_corrections() -> None:
    """SQLite cannot change a primary key, so the table of choices is made anew."""
    op.add_column("syllabus_topics", sa.Column("other_names", sa.JSON))
    op.add_column("syllabus_topics", sa.Column("note", sa.Text))
    choices = op.get_bind().execute(sa.text("SELECT *, '' AS anchor FROM tier_choices")).mappings().all()
    op.drop_table("tier_choices")
    key = "collection", "keyword_key", "url", "anchor"
    table = op.create_table(
        "tier_choices",
        *(sa.Column(name, sa.Text, nullable=False) for name in (*key, "tier")),
        sa.Column("earlier_tier", sa.Text),
        sa.Column("position", sa.Integer),
        sa.PrimaryKeyConstraint(*key, name="pk_tier_choices"),
    )
    op.bulk_insert(table, [dict(choice) for choice in choices])
    op.create_table(
        "added_books",
        sa.Column("collection", sa.Text),
        sa.Column("keyword_key", sa.Text),
        sa.Column("number", sa.Integer),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("title", "author", "part", "url")),
        sa.Column("minutes", sa.Integer),
        sa.Column("position", sa.Integer),
        sa.PrimaryKeyConstraint("collection", "keyword_key", "number", name="pk_added_books"),
    )


def _add_items() -> None:
    def column(name: str, kind: Any, *, nullable: bool = False, index: bool = False) -> sa.Column:
        return sa.Column(name, kind, nullable=nullable, index=index)

    def create(table: str, *columns: sa.Column, **targets: tuple[str, str]) -> None:
        keys = [
            sa.ForeignKeyConstraint([name], [f"{target}.id"], name=f"fk_{table}_{name}", ondelete=on_delete)
            for name, (target, on_delete) in targets.items()
        ]
        own_key = sa.PrimaryKeyConstraint("id", name=f"pk_{table}")
        op.create_table(table, column("id", sa.Integer), *columns, own_key, *keys, sqlite_autoincrement=True)

    create(
        "listings",
        column("collection", sa.Text, index=True),
        column("name", sa.Text),
        *(column(name, sa.JSON) for name in ("learnt", "fields")),
    )
    create(
        "items",
        column("listing_id", sa.Integer, index=True),
        column("key", sa.Text),
        column("url", sa.Text, nullable=True),
        column("listed_on", sa.Text),
        *(column(name, sa.Integer, nullable=True, index=True) for name in ("page_id", "own_page_id")),
        column("first_seen", sa.Double),
        column("gone_at", sa.Double, nullable=True),
        *(column(name, sa.JSON) for name in ("cells", "written", "joined")),
        listing_id=("listings", "CASCADE"),
        page_id=("pages", "SET NULL"),
        own_page_id=("pages", "SET NULL"),
    )
    create(
        "item_changes",
        column("item_id", sa.Integer, index=True),
        column("run_id", sa.Integer, nullable=True, index=True),
        column("at", sa.Double),
        column("change", sa.Text),
        column("field", sa.Text, nullable=True),
        column("written", sa.JSON, nullable=True),
        item_id=("items", "CASCADE"),
        run_id=("runs", "SET NULL"),
    )
    op.create_table(
        "feed_entries",
        *(column(name, sa.Text) for name in ("collection", "id", "feed", "url")),
        column("position", sa.Integer),
        column("written", sa.JSON),
        sa.PrimaryKeyConstraint("collection", "id", name="pk_feed_entries"),
    )


def _record_readings() -> None:
    """The first format did not record how a source was read, but the run that last fetched it tells."""
    connection, sources = op.get_bind(), _table("sources")
    latest_runs = sa.text("SELECT * FROM runs WHERE crawl_id IS NOT NULL ORDER BY id").columns(
        arguments=sa.JSON
    )
    runs = {key: run for run in connection.execute(latest_runs) for key in (run.crawl_id, run.collection)}
    fetches = sa.text(
        """
        SELECT crawls.collection, coalesce(pages.url, frontier.url) AS url, crawl_id, coalesce(fetched_at, 0)
        FROM frontier JOIN crawls ON crawls.id = crawl_id LEFT JOIN pages ON pages.id = page_id
        WHERE page_id IS NOT NULL OR outcome = 'scan without text'
        UNION ALL SELECT pages.collection, pages.url, crawl_id, searched_at
        FROM results JOIN searches ON searches.id = search_id JOIN pages ON pages.id = page_id ORDER BY 4
        """
    )
    crawl_ids = {(row.collection, row.url): row.crawl_id for row in connection.execute(fetches)}
    unrecorded = sa.select(*sources.primary_key).where(sources.c.reading.is_(None))
    for collection, url, *_ in connection.execute(unrecorded).all():
        reading: dict[str, Any] = {"reader": 1, "options": {"judgments": None}}
        run = runs.get(crawl_ids.get((collection, url))) or runs.get(collection)
        if run and not url.startswith("file:"):
            given = {name.lower(): value for name, value in run.arguments.items() if value}
            selector = next(([kind, given[kind]] for kind in ("css", "xpath") if kind in given), None)
            reading["options"] = {"selector": selector, "judgments": run.spider == "judis"}
            reading["profile_file"] = given.get("profile")
        connection.execute(sources.update().filter_by(collection=collection, url=url), {"reading": reading})
    op.add_column("pages", sa.Column("reader", sa.Integer))
    pages = _table("pages")
    reader = sa.select(sources.c.reading["reader"].as_integer())
    own = reader.filter_by(collection=pages.c.collection, url=pages.c.url)
    connection.execute(pages.update().values(reader=own.scalar_subquery()))


def _index_without_english_stems() -> None:
    """Languages in Latin letters that have no stemmer were stemmed as English."""
    unchanged = """
        am ar as av ba be bg bn bo ca ce cs cv da de dv el en eo es et eu fa fi fr ga gu he hi hu hy id it ja
        ka kk km kn ko kv ky lo lt mk ml mn mr my ne nl no or os pa pl ps pt ro ru sa sd si sr st sv ta te tg
        th tr tt ug uk ur yi zh
    """
    op.execute(
        f"INSERT INTO unindexed_pages SELECT id FROM pages WHERE language NOT IN {tuple(unchanged.split())} "
        "ON CONFLICT DO NOTHING"
    )
    # Some passages now end at other sentences. The others keep their vectors.
    op.execute("DELETE FROM embedded_pages")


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
    notes = [{"id": uuid.uuid4().hex, "name": name, "touched": {}} for name in collections]
    op.bulk_insert(_table("unfinished_tidyings"), notes)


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
        for kind, start, cue, length, level, anchor in (json.loads(decompress(packed)) if packed else [])
        if cue in row.text
    ]
    page["outline"] = compress(json.dumps(outline).encode()) if outline else None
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


def _mask_keys() -> None:
    """Mask the keys of start addresses as a crawl does, so that its next run finds the same pages."""
    for collection, keys in _keys_by_collection().items():
        for name, owner, columns in [
            ("pages", "", ["url", "duplicate_of", "fields"]),
            ("page_parts", "page_id IN (SELECT id FROM pages", ["records", "segments"]),
            ("sources", "", ["url", "body"]),
            ("frontier", "crawl_id IN (SELECT id FROM crawls", ["url", "canonical", "detail", "hints"]),
            ("changes", "digest_id IN (SELECT id FROM digests", ["url", "detail"]),
            ("results", "search_id IN (SELECT id FROM searches", ["url", "passage_url"]),
            ("tier_choices", "", ["url"]),
            ("removals", "", ["address", "name"]),
            ("analyses", "", ["data"]),
        ]:
            own = f"{owner} WHERE collection = :name)" if owner else "collection = :name"
            _mask_rows(name, sa.text(own).bindparams(name=collection), columns, keys)


def _keys_by_collection() -> dict[str, Keys]:
    """No run recorded its keys, but the frontier has them. The newest crawl's get the plain mask."""
    starts: dict[tuple[int, str, str], list[str]] = {}
    for *crawl, url in op.get_bind().execute(
        sa.text(
            """
            SELECT crawl_id, collection, spider, url FROM frontier JOIN crawls ON crawls.id = crawl_id
            WHERE depth = 0 AND spider <> 'search' AND url LIKE '%=%'
                AND coalesce(CAST(hints AS TEXT), '') NOT LIKE '%from_feed%'
            ORDER BY crawl_id DESC
            """
        )
    ):
        if keys_in(url):
            starts.setdefault(tuple(crawl), []).append(url)
    found: dict[str, Keys] = {}
    for (_, collection, spider), urls in starts.items():
        # Other spiders have every address at depth 0. A value that changes there numbers their pages.
        if spider in ("site", "focused") or len({tuple(keys_in(url)) for url in urls}) == 1:
            found.setdefault(collection, Keys()).learn(urls)
    return found


def _mask_rows(name: str, own: sa.TextClause, columns: list[str], keys: Keys) -> None:
    connection, table = op.get_bind(), _table(name)
    for row_key in connection.execute(sa.select(*table.primary_key).where(own)).all():
        this_row = [column == value for column, value in zip(table.primary_key, row_key, strict=True)]
        row = connection.execute(sa.select(*table.c[*columns]).where(*this_row)).one()
        masked = zip(columns, row, [_masked(value, keys) for value in row], strict=True)
        if changed := {column: new for column, old, new in masked if new != old}:
            connection.execute(table.update().where(*this_row).values(changed))


def _masked(value: Any, keys: Keys) -> Any:
    if isinstance(value, str):
        return keys.mask_all(value)
    if not isinstance(value, bytes):
        return json.loads(keys.mask_all(json.dumps(value)))
    text = decompress(value).decode("latin-1")
    if text.startswith(("%PDF", "PK")) or (masked := keys.mask_all(text)) == text:
        return value
    return compress(masked.encode("latin-1"))


def _index_listed_pages() -> None:
    """Detect their languages and index them. The second format has listed every page of the first."""
    connection, pages, results = op.get_bind(), _table("pages"), _table("results")
    listed = connection.scalars(sa.text("SELECT page_id FROM unindexed_pages ORDER BY page_id")).all()
    op.drop_table("unindexed_pages")
    if not listed:
        return
    citations = _table("citations")
    with progress_bar("Upgrading the store: indexing its pages by language", len(listed)) as advance:
        for page_ids in chunked(listed, 100):
            by_collection: dict[str, Any] = {}
            for page in connection.execute(pages.select().where(pages.c.id.in_(page_ids))).all():
                fields = _complete_judgment(page, citations) if is_judgment(page.fields) else page.fields
                language, terms = language_and_terms(page.title, page.text, tokenize(page.text), fields)
                by_collection.setdefault(page.collection, {})[page.id] = terms
                connection.execute(
                    pages.update().filter_by(id=page.id), {"language": language, "fields": fields}
                )
                if not is_english(language):
                    connection.execute(results.update().filter_by(page_id=page.id), {"subjectivity": None})
            for collection, by_page in by_collection.items():
                Index(connection, collection).add(by_page)
            advance(len(page_ids))


def _complete_judgment(page: sa.Row, citations: sa.Table) -> dict[str, Any]:
    """Save its citations, to be linked when they are first read. Returns its fields, with the later ones."""
    from webmine.pages.judgments.judgment import derived_fields  # its patterns are slow to compile

    fields = derived_fields(page.text, page.fields) | page.fields
    op.execute(citations.delete().filter_by(page_id=page.id))
    found = enumerate(citations_of(page.text, fields) or [])
    op.bulk_insert(
        citations,
        [row | {"page_id": page.id, "position": n, "main_citation": row["parallel"]} for n, row in found],
    )
    op.execute(f"INSERT INTO unlinked_judgments (page_id) VALUES ({page.id}) ON CONFLICT DO NOTHING")
    return fields
