"""Digests in a terminal."""

from collections.abc import Iterator

from rich.text import Text

from webmine.features.changes.history import HEADINGS, Digest, Entry
from webmine.features.changes.kinds import Kind
from webmine.text.differences.edits import Edit
from webmine.text.differences.words import Piece, pieces_of, shortened
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted, day

_EDITS_A_PAGE = 20
_CHARACTERS_AN_EDIT = 2000


def digest_lines(digest: Digest, *, with_entries: bool = True) -> Iterator[Text]:
    local = digest.at.astimezone()
    visit = f"{digest.spider}, first visit" if digest.is_first else digest.spider
    yield Text(f"{day(local)}, {local:%H:%M} ({printable(visit)}): {digest.summary}", "bold")
    if digest.failure:
        yield Text(f"  {printable(digest.failure)}", "red")
    for kind, entries in digest.entries.items() if with_entries else ():
        yield Text(f"  {HEADINGS[kind]}", "bold")
        for entry in entries:
            yield from _entry_lines(entry)
        if more := digest.counts[kind] - len(entries):
            yield Text(f"    And {more:,} more, which --since lists.", "dim")


def _entry_lines(entry: Entry) -> Iterator[Text]:
    decided = day(entry.published) if entry.kind is Kind.JUDGMENT else ""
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


def _marked(pieces: list[Piece], style: str) -> Text:
    """The side that the pieces lead to."""
    return Text.assemble(
        *(
            ("\n".join(map(printable, text.split("\n"))), style if state == "added" else "")
            for text, state in pieces
            if state != "removed"
        )
    )
