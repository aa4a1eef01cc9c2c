"""The third format."""

import hashlib
import json
import uuid
from typing import Any

import sqlalchemy as sa
import zstandard
from alembic import op

from webmine.address_keys import Keys
from webmine.store.packing import compress, decompress
from webmine.urls import keys_in

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_gone_pages()
    _let_go_of_gone_pages()
    _add_earlier_fields()
    op.add_column("syllabus_topics", sa.Column("keyword", sa.Text))
    _add_unfinished_tidyings()
    _add_warnings()
    _index_without_english_stems()
    _forget_sources_of_edited_pages()
    _mask_keys()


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
    connection = op.get_bind()
    table = sa.Table(name, sa.MetaData(), autoload_with=connection, resolve_fks=False)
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
