"""Files that come with a form. They are kept in the store's folder, so that their run can be repeated."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webmine.atomic import atomic_write
from webmine.errors import InputError, StoreError
from webmine.store.database import Store

MAX_UPLOAD_BYTES = 20 * 2**20
_LONGEST_NAME = 60


@contextmanager
def kept_upload(store: Store, name: str, content: bytes) -> Iterator[Path]:
    """Save a file for a job. If the block refuses it, the file goes, and the error shows only its name."""
    plain_name = (
        re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", name)[-1][-_LONGEST_NAME:]).strip(". ") or "upload"
    )
    folder = store.directory.resolve() / "uploads" / hashlib.sha256(content).hexdigest()[:16]
    path, is_new = folder / plain_name, not folder.exists()
    try:
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise StoreError(f"Cannot keep the file {plain_name}: {error.strerror}.") from error
    try:
        yield path
    except InputError as error:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise InputError(str(error).replace(str(path), plain_name)) from error
