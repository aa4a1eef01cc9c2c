"""Note what a page was before it changes, and tell from that what is new, changed and gone since a time."""

import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from uuid import UUID

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.housekeeping import Removed
from webmine.features.transfer import queries
from webmine.features.transfer.passages import passage_checksums, passage_rows
from webmine.files.writers import Rows
from webmine.toolkit.exports import Export, ExportedTable

NEW, CHANGED, GONE = "new", "changed", "gone"
_PASSAGE = struct.Struct("!16sI")  # its id and its checksum


def note_revisions(connection: Connection, page_ids: Sequence[int]) -> None:
    rows = []
    for page in queries.pages_to_revise(connection, page_ids):
        row = {"collection": page["collection"], "page_id": page["id"], "address": None, "passages": None}
        if page["gone_at"] is None:
            packed = (_PASSAGE.pack(one.bytes, checksum) for one, checksum in passage_checksums(page).items())
            row |= {"address": page["url"], "passages": b"".join(packed)}
        rows.append(row)
    queries.add_revisions(connection, rows)


def forget_removed_sites(connection: Connection, collection: str) -> None:
    """Of a site that was removed, no address may stay, nor a subdomain."""
    removed, addresses = Removed(connection, collection), queries.deleted_addresses(connection, collection)
    if sites := {url: site for url in addresses if (site := removed.site_with(url))}:
        queries.replace_addresses(connection, collection, sites)


def changes_of(table: ExportedTable, since: float) -> ExportedTable:
    """The table of those rows that turn an export of that time, or of any later one, into today's."""
    fields = table.fields
    return replace(
        table,
        columns=table.columns | {"change": str},
        rows=lambda export: CHANGES_OF[table.name](table, narrowed(export, since), since),
        fields=(lambda export: fields(narrowed(export, since))) if fields else None,
    )


def narrowed(export: Export, since: float) -> Export:
    """The export of only the pages that have changed."""
    if export.members is not None or export.gone:
        raise InputError("--since follows a whole collection's live pages. Leave --set and --gone out.")
    return replace(export, members=queries.revised_ids(export.collection.name, since))


def _pages_since(table: ExportedTable, export: Export, since: float) -> Rows:
    was_there: dict[int, bool] = {}
    gone: dict[str, None] = {}
    for revision in export.stream(queries.revisions_since(export.collection.name, since)):
        was_there.setdefault(revision["page_id"], bool(revision["address"]))
        gone |= {revision["address"]: None} if revision["address"] else {}
    for row in table.rows(export):
        gone.pop(row["url"], None)
        yield row | {"change": CHANGED if was_there.get(row["id"]) else NEW}
    yield from (dict.fromkeys(table.columns) | {"url": url, "fields": {}, "change": GONE} for url in gone)


def _passages_since(table: ExportedTable, export: Export, since: float) -> Rows:
    earlier: dict[int, list[bytes]] = defaultdict(list)
    for revision in export.stream(queries.revisions_since(export.collection.name, since)):
        earlier[revision["page_id"]].append(revision["passages"] or b"")
    gone = dict.fromkeys(one for states in earlier.values() for state in states for one in _unpacked(state))
    for page in queries.outlined_pages(export):
        states = list(map(_unpacked, earlier.get(page["id"], [b""])))
        checksums = passage_checksums(page) if states[0] else {}
        for row in passage_rows(export.connection, export.collection.name, page):
            gone.pop(one := UUID(row["id"]), None)
            if one not in states[0]:
                yield row | {"change": NEW}
            elif any(state.get(one) != checksums[one] for state in states):
                yield row | {"change": CHANGED}
    yield from (dict.fromkeys(table.columns) | {"id": str(one), "change": GONE} for one in gone)


def _unpacked(passages: bytes) -> dict[UUID, int]:
    return {UUID(bytes=one): checksum for one, checksum in _PASSAGE.iter_unpack(passages)}


CHANGES_OF: dict[str, Callable[[ExportedTable, Export, float], Rows]] = {
    "pages": _pages_since,
    "passages": _passages_since,
}
