"""The mirror's folder: where a page's file goes, and which files are the mirror's own.

Each file carries a seal, the hash of its path and its text. Only a file with a true seal is ever replaced or
deleted, so a user's own file, copy or edit is safe, however an earlier run has ended.
"""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from webmine.files.atomic import atomic_write, remove_abandoned_drafts
from webmine.files.names import readable_name
from webmine.text.names import is_word_sign
from webmine.urls import without_login, without_secrets

SEAL = 'webmine: "0000000000000000"'  # stands at the start of a line until the file is written
_SEAL = re.compile(rb'^(?:<!-- )?webmine: "([0-9a-f]{16})"', re.M)
_LARGEST_FILE = 2**28
_MOST_FOLDER_BYTES = 150  # of all of a file's folders together
_PAGE_SUFFIX = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|md|markdown)$", re.I)
_ADDRESS = re.compile(r"(?:https?://|(?=\w+:))?([^?#]*)(.*)", re.I | re.S)


def names_for(url: str) -> list[str]:
    """The folders and the stem that an address asks for. Other addresses may ask for the same.

    >>> names_for("https://a.test:81/../docs/Caf%C3%A9.html?id=7"), names_for("https://a.test/")
    (['a.test_81', 'docs', 'Café_id=7'], ['a.test', 'index'])
    """
    place, rest = _ADDRESS.findall(without_secrets(without_login(url)))[0]
    place = place if url.lower().startswith(("http://", "https://")) else place.replace(":", "/", 1)
    *folders, stem = [unquote(name) for name in place.split("/") if name.strip(".")] or [""]
    if not folders:
        folders, stem = [stem], "index"
    kept, room = [], _MOST_FOLDER_BYTES
    for name in map(_safe, folders):
        if (room := room - len(name.encode()) - 1) >= 0:
            kept.append(name + "_" * name.lower().endswith((".md", ".txt")))  # no file can want its name
    return [*kept, _safe(_PAGE_SUFFIX.sub("", stem) + unquote(rest))]


def _safe(name: str) -> str:
    """Also in a link, and in Obsidian."""
    signs = (sign if is_word_sign(sign) or sign in ".-=,+" else " " for sign in name)
    return readable_name("".join(signs), "").replace(" ", "_")


def _folded(path: str) -> str:
    """Equal for the paths that some disk takes for one."""
    return unicodedata.normalize("NFD", path.upper().casefold())


class Folder:
    """Paths are relative, with slashes. No symbolic link is followed. Raises OSError."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.files: set[str] = set()
        self._others: set[str] = set()  # symbolic links, and whatever else cannot be looked into
        self._folders: dict[str, str] = {}  # by their folded paths
        self._scan()

    def _scan(self) -> None:
        waiting = [""]
        while waiting:
            parent = waiting.pop()
            for entry in list(os.scandir(f"{self._root}/{parent}")):
                path = parent + entry.name
                if entry.name.startswith("."):
                    if entry.name.endswith(".part"):
                        remove_abandoned_drafts(self._root / parent)
                elif entry.is_file(follow_symlinks=False):
                    self.files.add(path)
                elif entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK | os.X_OK):
                    self._folders[_folded(path)] = path
                    waiting.append(f"{path}/")
                else:
                    self._others.add(path)

    @cached_property
    def _taken(self) -> set[str]:
        return set(map(_folded, self.files | self._others))

    def is_free(self, path: str) -> bool:
        return (key := _folded(path)) not in self._taken and key not in self._folders

    def reserve(self, url: str, mark: str) -> str:
        """A free path for the address. `mark` tells it from another that was first."""
        *folders, stem = names_for(url)
        parent = ""
        for name in folders:
            paths = _numbered(parent + name, "")
            path = next(one for one in paths if _folded(one) in self._folders or self.is_free(one))
            parent = self._folders.setdefault(_folded(path), path) + "/"
        if not self.is_free(path := f"{parent}{stem}.md"):
            path = next(filter(self.is_free, _numbered(f"{parent}{stem}-{mark}", ".md")))
        self._taken.add(_folded(path))
        return path

    def own_text(self, path: str) -> bytes | None:
        """What a file holds, if it is as the mirror wrote it. Git may have changed its line ends."""
        with suppress(OSError):
            if path in self.files and (file := self._root / path).stat().st_size < _LARGEST_FILE:
                text = file.read_bytes().replace(b"\r\n", b"\n")
                return text if _SEAL.search(text) and text == _sealed(path, text) else None
        return None

    def write(self, path: str, text: str) -> bool:
        """To a path that is free or the mirror's own. False if the file has that text already."""
        data = _sealed(path, re.sub("\r+\n", "\n", text).encode(errors="replace"))
        if data == self.own_text(path):
            return False
        with atomic_write(self._root / path, tidy=False) as draft:
            draft.write_bytes(data)
        return True

    def delete(self, path: str) -> None:
        """With the folders that it leaves empty."""
        (self._root / path).unlink()
        self.files.remove(path)
        vars(self).pop("_taken", None)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._root / parent).rmdir()


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def _sealed(path: str, text: bytes) -> bytes:
    found = _SEAL.search(text)
    assert found
    before, after = text[: found.start(1)], text[found.end(1) :]
    seal = hashlib.blake2b(os.fsencode(path) + before + after, digest_size=8).hexdigest()
    return before + seal.encode() + after
