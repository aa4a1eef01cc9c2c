"""Search a whole data folder for a word, also in what is packed or was freed."""

import io
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing, suppress

from webmine.store.packing import zstd

_ZSTANDARD = re.compile(re.escape(zstd.compress(b"")[:4]))


def traces(folder, word):
    """The files and tables that hold the word, which is given in lower case."""
    spellings = [word.encode(code) for code in ("utf-8", "utf-32-le")]  # NumPy keeps text in the second
    places = [(str(path.relative_to(folder)), _content(path)) for path in folder.rglob("*") if path.is_file()]
    places += _packed_values(folder / "webmine.db")
    return sorted(
        {name for name, data in places for part in _unpacked(data) for s in spellings if s in part.lower()}
    )


def _content(path):
    """A process that closes a SQLite file loses its locks on it, so another process reads those."""
    return subprocess.check_output(["cat", path]) if ".db" in path.suffix else path.read_bytes()


def _packed_values(database):
    """A long value is spread over several of the file's pages."""
    if database.exists():
        with closing(sqlite3.connect(database)) as connection:
            for (table,) in connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                for row in connection.execute(f'SELECT * FROM "{table}"'):
                    yield from ((table, value) for value in row if isinstance(value, bytes))


def _unpacked(data):
    yield data
    for frame in _ZSTANDARD.finditer(data):
        with suppress(zstd.ZstdError):
            yield from _unpacked(zstd.ZstdDecompressor().decompress(data[frame.start() :]))
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
