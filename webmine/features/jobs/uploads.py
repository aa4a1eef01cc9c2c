"""Files that come with a form. They are kept in the store's folder, so that their run can be repeated."""

import hashlib
import re
import shutil
import tempfile
import unicodedata
import weakref
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from webmine.errors import InputError, in_app
from webmine.files.atomic import save_file
from webmine.store.database import Store
from webmine.text.names import is_word_sign
from webmine.toolkit.templating import upload_name

_LONGEST_NAME_BYTES = 250  # file systems take 255
_FOLDER = "uploads"


@contextmanager
def kept_upload(store: Store, name: str, content: bytes) -> Iterator[Path]:
    """Save a file for a job. If the block refuses it, the file goes, and the error shows only its name."""
    folder = _folder_for(store, content)
    path, is_new = folder / _plain_name(name), not folder.exists()
    _save(path, content)
    try:
        yield path
    except InputError as error:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise InputError(with_upload_names(store, error)) from error


def kept_texts(store: Store, name: str, texts: Sequence[str]) -> Path:
    """Save texts as the files of a folder, and return that."""
    contents = [text.encode(errors="replace") for text in texts]
    folder = _folder_for(store, b"\0".join(contents)) / name
    for number, content in enumerate(contents):
        _save(folder / f"{number:04}.txt", content)
    return folder


def earlier_addresses(known: Sequence[str], paths: Sequence[str]) -> dict[str, str]:
    """For an upload's address, the known one that an earlier upload of the same name gave.

    A file that was edited, or only saved again, is kept in another folder, but it is the same page.
    """
    uploads = dict.fromkeys(Path(path).resolve().as_uri() for path in paths)
    by_name: dict[str, list[str]] = {}
    for url in known:
        if url not in uploads:
            by_name.setdefault(upload_name(url), []).append(url)
    new = (url for url in uploads if url not in known)
    return {url: namesakes.pop(0) for url in new if (namesakes := by_name.get(upload_name(url)))}


def with_upload_names(store: Store, said: object) -> str:
    """A message as the app shows it, with each upload called by its name alone."""
    root = re.escape(str(store.directory.resolve()))
    return re.sub(rf"(?:{root}|file://\S*)[/\\]{_FOLDER}[/\\][0-9a-f]{{16}}[/\\]", "", in_app(said))


class SpareUploads:
    """A copy of a trial's uploads for its whole job, in a nameless file that goes with the app."""

    def __init__(self, store: Store, folders: Iterable[Path]) -> None:
        self._root = store.directory.resolve()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with zipfile.ZipFile(self._file, "w", strict_timestamps=False) as archive:
            for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
                archive.write(path, path.relative_to(self._root))

    def restore(self) -> None:
        with zipfile.ZipFile(self._file) as archive:
            for name in archive.namelist():
                _save(self._root / name, archive.read(name))


def _plain_name(name: str) -> str:
    """Safe on every file system. A long one loses the end of its stem."""
    own = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    plain = Path("".join(sign if is_word_sign(sign) or sign in ". -" else "_" for sign in own).strip(". "))
    suffix = plain.suffix if len(plain.suffix) <= 10 else ""
    stem = (
        plain.name.removesuffix(suffix)
        .encode()[: _LONGEST_NAME_BYTES - len(suffix.encode())]
        .decode(errors="ignore")
    )
    return (stem + suffix).strip() or "upload"


def _folder_for(store: Store, content: bytes) -> Path:
    return store.directory.resolve() / _FOLDER / hashlib.sha256(content).hexdigest()[:16]


def _save(path: Path, content: bytes) -> None:
    save_file(path, content, f"the file {path.name}")
