"""Files that come with a form. They are kept in the store's folder, so that their run can be repeated."""

import hashlib
import re
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from webmine.errors import InputError, StoreError
from webmine.files.atomic import atomic_write
from webmine.store.database import Store
from webmine.store.schema import pages
from webmine.text.names import is_word_sign
from webmine.toolkit.templating import upload_name

_LONGEST_NAME_BYTES = 250  # file systems take 255
_FOLDER = "uploads"


@contextmanager
def kept_upload(store: Store, name: str, content: bytes) -> Iterator[Path]:
    """Save a file for a job. If the block refuses it, the file goes, and the error shows only its name."""
    plain_name = _plain_name(name)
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


def earlier_addresses(store: Store, collection: str, paths: Sequence[str]) -> dict[str, str]:
    """For an upload's address, that of the page which an earlier upload of the same name gave.

    A file that was edited, or only saved again, is kept in another folder, but it is the same page.
    """
    uploads = dict.fromkeys(Path(path).resolve().as_uri() for path in paths)
    is_upload = pages.c.url.like(f"file:%/{_FOLDER}/%")
    with store.read() as connection:
        stored = select(pages.c.url).filter_by(collection=collection).where(is_upload).order_by(pages.c.id)
        known = connection.scalars(stored).all()
    by_name: dict[str, list[str]] = {}
    for url in known:
        if url not in uploads:
            by_name.setdefault(upload_name(url), []).append(url)
    new = (url for url in uploads if url not in known)
    return {url: namesakes.pop(0) for url in new if (namesakes := by_name.get(upload_name(url)))}


def _plain_name(name: str) -> str:
    """Safe on every file system. A long one loses the end of its stem."""
    own = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    plain = Path("".join(sign if is_word_sign(sign) or sign in ". -" else "_" for sign in own).strip(". "))
    suffix = plain.suffix[:10]
    stem = plain.stem.encode()[: _LONGEST_NAME_BYTES - len(suffix.encode())].decode(errors="ignore")
    return stem + suffix or "upload"


def _folder_for(store: Store, content: bytes) -> Path:
    return store.directory.resolve() / _FOLDER / hashlib.sha256(content).hexdigest()[:16]


def _save(path: Path, content: bytes) -> None:
    try:
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise StoreError(f"Cannot keep the file {path.name}: {error.strerror}.") from error
