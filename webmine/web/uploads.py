"""Files that come with a form. They are kept in the store's folder, so that their run can be repeated."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from webmine.atomic import atomic_write
from webmine.errors import InputError, StoreError
from webmine.store.database import Store

MAX_UPLOAD_BYTES = 100 * 2**20
_LONGEST_NAME = 60
_FOLDER = "uploads"


@contextmanager
def kept_upload(store: Store, name: str, content: bytes) -> Iterator[Path]:
    """Save a file for a job. If the block refuses it, the file goes, and the error shows only its name."""
    plain_name = (
        re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", name)[-1][-_LONGEST_NAME:]).strip(". ") or "upload"
    )
    folder = _folder_for(store, content)
    path, is_new = folder / plain_name, not folder.exists()
    _save(path, content)
    try:
        yield path
    except InputError as error:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise InputError(str(error).replace(str(path), plain_name)) from error


def kept_texts(store: Store, name: str, texts: Sequence[str]) -> Path:
    """Save texts as the files of a folder, and return that."""
    contents = [text.encode(errors="replace") for text in texts]
    folder = _folder_for(store, b"\0".join(contents)) / name
    for number, content in enumerate(contents):
        _save(folder / f"{number:04}.txt", content)
    return folder


def upload_name(value: str) -> str:
    """A path or an address as the app shows it: of an upload, only the file's name."""
    is_upload = Path(value).parent.parent.name == _FOLDER and not value.lower().startswith("http")
    return unquote(Path(value).name) if is_upload else value


def _folder_for(store: Store, content: bytes) -> Path:
    return store.directory.resolve() / _FOLDER / hashlib.sha256(content).hexdigest()[:16]


def _save(path: Path, content: bytes) -> None:
    try:
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise StoreError(f"Cannot keep the file {path.name}: {error.strerror}.") from error
