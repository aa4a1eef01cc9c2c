"""Bring a mirror in step with its collection, reading only the pages that have changed."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from filelock import FileLock
from sqlalchemy import Connection

from webmine import __version__
from webmine.address_keys import without_keys_of
from webmine.errors import InputError
from webmine.features.transfer import queries
from webmine.features.transfer.markdown import heading_slugs, page_markdown, titled_blocks
from webmine.features.transfer.mirror.folder import SEAL, Folder
from webmine.files.atomic import atomic_write
from webmine.pages.judgments import fields as judgment_fields
from webmine.store.database import Collection
from webmine.store.pages import collection_names
from webmine.text.messages.wording import counted
from webmine.urls import canonical_url

INDEX = "llms.txt"
# What the last run saw, or meant to write. Without it, every page is compared.
MEMO = ".webmine-mirror.json"
_ADDRESS_LINE = re.compile(rb'^url: (".*")$', re.M)
_MARKUP = re.compile(r"[\\`*_\[\]<&]")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass
class Mirrored:
    pages: int = 0
    written: int = 0
    deleted: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{counted(self.pages, 'page')}, {self.written:,} written, {self.deleted:,} deleted"


class _MirroredFile(NamedTuple):
    """A page's file. All but its path are marks, and it is known by the mark of its address."""

    path: str
    key: str  # of its tidied address
    state: str = ""  # of its revision and category; empty until the file is written
    headings: str = ""
    links: str = ""  # of the addresses that it links to, stored or not, joined by spaces


class _Memo(NamedTuple):
    version: str = ""
    collection: str = ""
    aliases: Any = None  # by the mark of an address that leads to a page, that page's
    entries: Any = None
    is_finished: bool = False


def mirror_collection(
    collection: Collection, folder: str | Path, on_progress: Callable[[int, int], None] = lambda *_: None
) -> Mirrored:
    """Write a Markdown file for each live page and delete those of other pages. No other file is touched."""
    root = Path(folder).expanduser()
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(collection.store.directory / "mirror.lock"), collection.read() as connection:
            return _Sync(connection, collection.name, root).run(on_progress)
    except OSError as error:
        cause = f"Cannot write the mirror at {error.filename or root}: {error.strerror}."
        raise InputError(cause, "Mend that and run it again, or choose another folder.") from error


class _Sync:
    def __init__(self, connection: Connection, collection: str, root: Path) -> None:
        self._connection, self._collection, self._memo_file = connection, collection, root / MEMO
        self._memo, self._folder = self._read_memo(), Folder(root)
        self._pages = {_mark(page.url): page for page in queries.mirrored_pages(connection, collection)}
        self._aliases = {_mark(one): _mark(url) for one, url in queries.aliases(connection, collection)}
        self._before = {mark: _MirroredFile(*values) for mark, values in (self._memo.entries or {}).items()}
        self._entries = {
            mark: entry
            for mark, entry in self._before.items()
            if mark in self._pages and entry.path in self._folder.files
        }
        self._slugs: dict[str, dict[str, str]] = {}
        self._outcome = Mirrored(len(self._pages))

    def _read_memo(self) -> _Memo:
        memo = _Memo()
        with suppress(OSError, ValueError, TypeError):
            memo = _Memo(**json.loads(self._memo_file.read_bytes()))
        if memo.collection != self._collection and memo.collection in collection_names(self._connection):
            raise InputError(
                f"{self._memo_file.parent} is the mirror of {memo.collection!r}.",
                f"Give each collection a folder of its own, or delete {MEMO} there to replace its files.",
            )
        return memo if memo.version == __version__ else _Memo()

    def run(self, on_progress: Callable[[int, int], None]) -> Mirrored:
        states = {mark: _mark(repr(page[2:])) for mark, page in self._pages.items()}
        stale = {mark for mark, entry in self._entries.items() if entry.state != states[mark]}
        is_same = (self._memo.collection, self._memo.aliases) == (self._collection, self._aliases)
        is_whole = self._memo.is_finished and len(self._before) == len(self._entries) == len(self._pages)
        if is_same and is_whole and not stale:
            if not self._folder.own_text(INDEX):
                self._write_index()
            return self._outcome
        due = self._plan(stale)
        self._entries |= {mark: self._entries[mark]._replace(state="") for mark in due}
        self._save_memo(is_finished=False)
        targets = {entry.key: mark for mark, entry in self._entries.items()}
        targets = self._aliases | targets | {mark: mark for mark in self._entries}
        for done, mark in enumerate(due):
            on_progress(done, len(due))
            links = self._write(mark, targets)
            self._entries[mark] = self._entries[mark]._replace(state=states[mark], links=links)
        self._write_index()
        self._save_memo(is_finished=True)
        return self._outcome

    def _save_memo(self, *, is_finished: bool) -> None:
        memo = _Memo(__version__, self._collection, self._aliases, self._entries, is_finished)
        with atomic_write(self._memo_file) as draft:
            draft.write_text(json.dumps(memo._asdict()).replace('"], "', '"],\n"'))  # a line a page, for Git

    def _plan(self, stale: set[str]) -> set[str]:
        """Give each page a path, and return those to write. An edited file is left, so its page moves."""
        self._take_or_delete_strays()
        due: set[str] = set()
        while True:
            for mark in sorted(
                self._pages.keys() - self._entries.keys(), key=lambda one: self._pages[one].url
            ):
                self._enter(mark, self._folder.reserve(self._pages[mark].url, mark[:8]))
            for mark in stale | {mark for mark, entry in self._entries.items() if not entry.state}:
                due.add(mark)
                self._entries[mark] = self._entries[mark]._replace(headings=_mark(repr(self._slugs_of(mark))))
            due |= self._linking_to_moved()
            if not (edited := [mark for mark in due if self._is_edited(self._entries[mark].path)]):
                return due
            for mark in edited:
                path = self._entries.pop(mark).path
                self._outcome.notes.append(f"{path} was edited, so it is left, and its page gets a new file.")

    def _enter(self, mark: str, path: str) -> None:
        self._entries[mark] = _MirroredFile(path, _mark(_tidied(self._pages[mark].url)))

    def _is_edited(self, path: str) -> bool:
        return path in self._folder.files and not self._folder.own_text(path)

    def _take_or_delete_strays(self) -> None:
        """The mirror's own files that no page has: those of pages that went, and those of a killed run."""
        homeless = defaultdict(list)
        for mark in sorted(self._pages.keys() - self._entries.keys()):
            url = self._pages[mark].url
            homeless[_quoted(without_keys_of([url], url)).encode(errors="replace")].append(mark)
        known = {entry.path for entry in self._before.values()}
        for path in sorted(self._folder.files - {entry.path for entry in self._entries.values()}):
            if path.endswith(".md") and (text := self._folder.own_text(path)):
                if marks := homeless[_ADDRESS_LINE.findall(text)[0]]:
                    self._enter(marks.pop(), path)
                else:
                    self._folder.delete(path)
                    self._outcome.deleted += 1
            elif path in known:
                self._outcome.notes.append(f"{path} was edited, so it is left, though its page is no more.")

    def _linking_to_moved(self) -> set[str]:
        """The pages with a link to one that has come, gone, moved or got other headings."""
        moved = set(self._before.keys() ^ self._entries.keys())
        moved |= {
            mark
            for mark, new in self._entries.items()
            if (old := self._before.get(mark)) and (old.path != new.path or old.headings != new.headings)
        }
        moved |= {(self._entries.get(mark) or self._before[mark]).key for mark in moved}
        moved |= {alias for alias, mark in self._aliases.items() if mark in moved}
        moved |= {alias for alias, _ in self._aliases.items() ^ (self._memo.aliases or {}).items()}
        linking = (mark for mark, entry in self._entries.items() if not moved.isdisjoint(entry.links.split()))
        return set(linking) if moved else set()

    def _slugs_of(self, mark: str) -> dict[str, str]:
        if mark not in self._slugs:
            page = queries.outlined_page(self._connection, self._pages[mark].id)
            self._slugs[mark] = heading_slugs(
                titled_blocks(self._connection, self._collection, page) if page else []
            )
        return self._slugs[mark]

    def _write(self, mark: str, targets: dict[str, str]) -> str:
        """Returns the marks of its links."""
        listed, path, links = self._pages[mark], self._entries[mark].path, set()

        def relative(address: str) -> str:
            bare, _, fragment = address.partition("#")
            links.update(spellings := [_mark(bare), _mark(_tidied(bare))])
            target = next((targets[one] for one in spellings if targets.get(one) in self._entries), None)
            if target is None:
                return address
            slug = fragment and self._slugs_of(target).get(unquote(fragment), "")
            if target == mark and fragment:
                return slug and f"#{slug}"  # to lead to the top would lose the reader's place
            way = posixpath.relpath(f"/{self._entries[target].path}", posixpath.dirname(f"/{path}"))
            return way + (slug and f"#{slug}")

        if page := queries.outlined_page(self._connection, listed.id):  # a crawl may have deleted it since
            body = page_markdown(
                titled_blocks(self._connection, self._collection, page), listed.url, relative
            )
            self._outcome.written += self._folder.write(
                path, f"{_front_matter(listed, page['fields'])}\n{body}\n"
            )
        return " ".join(sorted(links))

    def _write_index(self) -> None:
        if not (self._folder.own_text(INDEX) or self._folder.is_free(INDEX)):
            self._outcome.notes.append(
                f"{INDEX} is not the mirror's own, so it is left. Move it to get the index."
            )
            return
        sections = defaultdict(list)
        for path, (_, url, title, _, _, category) in sorted(
            (entry.path, self._pages[mark]) for mark, entry in self._entries.items()
        ):
            sections[category or "Pages"].append(
                f"- [{_escaped(without_keys_of([url], title or path))}]({path})"
            )
        parts = [f"# {_escaped(self._collection)}", f"> {counted(len(self._entries), 'page')} as Markdown."]
        for name, lines in sorted(sections.items()):
            parts += [f"## {_escaped(name)}", "\n".join(lines)]
        self._folder.write(INDEX, "\n\n".join([*parts, f"<!-- {SEAL} -->\n"]))


def _front_matter(page: Any, fields: dict[str, Any]) -> str:
    author = fields.get("author")
    texts = {"url": page.url, "title": page.title, "category": page.category}
    texts["author"] = "; ".join(map(str, author)) if isinstance(author, list) else author
    texts["disposition"] = fields.get("disposition")
    texts["overruled_by"] = "; ".join(judgment_fields.listed(fields, "overruled_by"))
    updated = page.revised_at and datetime.fromtimestamp(int(page.revised_at), UTC)
    lines = [
        f"{name}: {_quoted(without_keys_of([page.url], str(text)))}" for name, text in texts.items() if text
    ]
    lines += [
        f"{name}: {when.isoformat()}"
        for name, when in (("published", page.published), ("updated", updated))
        if when
    ]
    return "\n".join(["---", *lines, SEAL, "---\n"])


def _quoted(text: str) -> str:
    """YAML reads a JSON string."""
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _tidied(url: str) -> str:
    """An entry of a feed has a fragment, and must not take the links to the page before it."""
    return ("#" not in url and canonical_url(url)) or unquote(url)


def _mark(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=7).hexdigest()
