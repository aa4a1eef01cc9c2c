"""Digests in a terminal."""

from collections.abc import Iterator
from datetime import datetime

from rich.text import Text

from webmine.features.changes.news import HEADINGS, Digest, News, NewsKind
from webmine.features.changes.queries.reading import last_checked, list_digests, load_digest
from webmine.features.changes.queries.saving import count_waiting
from webmine.store.database import Collection
from webmine.text.differences.edits import Edit
from webmine.text.differences.words import EditPiece, pieces_of, shortened
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted, day
from webmine.toolkit.templating import moment

_DIGESTS_SHOWN, _ENTRIES_SHOWN = 10, 50
_EDITS_A_PAGE = 20
_CHARACTERS_AN_EDIT = 2000


def history_lines(collection: Collection, since: datetime | None) -> Iterator[Text | str]:
    with collection.read() as connection:
        ids, name = list_digests(connection, collection.name, since), collection.name
        if checked := last_checked(connection, name):
            nothing = "" if ids else f" Nothing has happened{f' since {day(since)}' if since else ''}."
            yield f"{name!r} was last crawled on {moment(checked)}.{nothing}"
        else:
            yield f"No changes are on record for {name!r} yet. Each crawl adds what it finds."
        for digest_id in ids if since else ids[:_DIGESTS_SHOWN]:
            digest = load_digest(connection, digest_id, None if since else _ENTRIES_SHOWN)
            yield ""
            # After later news, the first visit's list would only repeat the whole collection.
            yield from _digest_lines(digest, with_entries=not digest.is_first or digest_id == ids[0])
        if not since and len(ids) > _DIGESTS_SHOWN:
            yield f"\n--since DATE lists {counted(len(ids) - _DIGESTS_SHOWN, 'earlier run')} too."
        if waiting := count_waiting(connection, name):
            yield f"\nPages that are compared when their crawl ends: {waiting:,}"


def _digest_lines(digest: Digest, *, with_entries: bool) -> Iterator[Text]:
    visit = f"{digest.spider}, first visit" if digest.is_first else digest.spider
    yield Text(f"{moment(digest.at)} ({printable(visit)}): {digest.summary}", "bold")
    if digest.failure:
        yield Text(f"  {printable(digest.failure)}", "red")
    for change, items in digest.item_entries.items() if with_entries else ():
        yield Text(f"  {change.capitalize()} items", "bold")
        for item in items:
            yield Text("    " + printable("  ".join(dict.fromkeys([item.key, item.title]))))
            for one in item.fields:
                old, new = (one[f"{side}_as_written"] or "nothing" for side in ("old", "new"))
                yield Text("      " + printable(f"{one['field']}: {old} → {new}"))
        if more := digest.item_counts[change] - len(items):
            yield Text(f"    And {more:,} more, which --since lists.", "dim")
    for kind, entries in digest.entries.items() if with_entries else ():
        yield Text(f"  {HEADINGS[kind]}", "bold")
        for entry in entries:
            yield from _entry_lines(entry)
        if more := digest.counts[kind] - len(entries):
            yield Text(f"    And {more:,} more, which --since lists.", "dim")


def _entry_lines(entry: News) -> Iterator[Text]:
    decided = day(entry.published) if entry.kind is NewsKind.JUDGMENT else ""
    remarks = "; ".join(filter(None, [entry.keyword, decided, entry.detail]))
    yield Text(
        "    " + printable("  ".join(filter(None, [entry.url, entry.title, remarks and f"({remarks})"])))
    )
    for edit in entry.edits[:_EDITS_A_PAGE]:
        yield from _edit_lines(shortened(edit, _CHARACTERS_AN_EDIT))
    if more := len(entry.edits[_EDITS_A_PAGE:]):
        yield Text(f"      And {counted(more, 'more place')}, which `webmine export changes` has.", "dim")


def _edit_lines(edit: Edit) -> Iterator[Text]:
    """As in a diff, with the words that differ in colour."""
    if edit.after and len(f"{edit.removed} {edit.added}".split()) < 6:  # a bare "£3" says nothing
        yield Text(f"        {printable(edit.after)}", "dim")
    removed = _marked(pieces_of(Edit(edit.added, edit.removed)), "red")
    for sign, side in (("-", removed), ("+", _marked(pieces_of(edit), "green"))):
        for line in side.split("\n") if side else ():
            yield Text(f"      {sign} ") + line


def _marked(pieces: list[EditPiece], style: str) -> Text:
    """The side that the pieces lead to."""
    return Text.assemble(
        *(
            ("\n".join(map(printable, text.split("\n"))), style if state == "added" else "")
            for text, state in pieces
            if state != "removed"
        )
    )
