"""What features do when pages and collections change. Each registers its share in its `hooks.py`.

Tables need no hook. Those in a feature's `schema.py` are renamed, copied and deleted with their collection.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from sqlalchemy import Connection

from webmine.registry import Hook
from webmine.store.database import Collection, Store
from webmine.store.prepared import PreparedPage

PagesById = Mapping[int, PreparedPage]
Touched = Mapping[str, Sequence[int]]  # what was given to `saving.note_unfinished`

# In the transaction that changes the pages:
pages_saved = Hook[Callable[[Connection, PagesById], None]]()
# With their ids, before pages get another text, title, date, label or fields, go, return or are deleted.
pages_changing = Hook[Callable[[Connection, Sequence[int]], None]]()
# With the crawl's id: after it has added pages, and before it replaces stored ones.
crawl_adds = Hook[Callable[[Connection, int, PagesById], None]]()
crawl_replaces = Hook[Callable[[Connection, int, PagesById], None]]()
# Before pages are deleted or redacted, so that no word of theirs may stay. With the collection's name.
pages_withdrawn = Hook[Callable[[Connection, str, Sequence[int]], None]]()
# After a source was read again. With the collection's name, the page's id, and its old digest if it had one.
page_reread = Hook[Callable[[Connection, str, int, str | None, PreparedPage], None]]()

# Afterwards, and once more if that was killed:
tidying = Hook[Callable[[Collection, Touched], None]]()  # the withdrawn pages have left the index
renewing = Hook[Callable[[Collection], object]]()  # pages have changed, and no crawl's closing step follows

# The files that may quote a collection's pages. They are deleted when it is renamed or loses any.
derived_files = Hook[Callable[[Collection], Iterable[Path]]]()
publishing = Hook[Callable[[Collection], object]]()  # writes them again

collection_renamed = Hook[Callable[[Collection, str], None]]()  # with the new name
store_copying = Hook[Callable[[Store], None]]()  # before all its tables go into another database
store_opened = Hook[Callable[[Store], None]]()  # by a command
