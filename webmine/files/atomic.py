"""Write a file so that it appears whole or not at all."""

import os
import re
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from webmine.errors import InputError, StoreError

_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_DRAFT = re.compile(r"\.([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{32}\.part")
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def atomic_write(target: Path, *, tidy: bool = True, secret: bool = False) -> Iterator[Path]:
    """Give a draft to write to, which becomes `target` when the block ends well. Raises OSError.

    `tidy` first removes the drafts that killed processes left in the folder. A `secret` is readable only by
    its owner, and never replaces a file: FileExistsError tells that another writer was first.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if tidy:
        remove_abandoned_drafts(target.parent)
    draft = target.with_name(f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.part")
    draft.touch(0o600 if secret else 0o666)
    try:
        yield draft
        (os.link if secret else os.replace)(draft, target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def chosen_file(target: Path) -> Iterator[Path]:
    """As `atomic_write`, at a place that the user chose. Raises InputError."""
    try:
        with atomic_write(target) as draft:
            yield draft
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot write {target}: {cause}. Choose another place.") from error


def save_file(target: Path, content: bytes, what: str) -> Path:
    """`what` is its name in the StoreError."""
    try:
        with atomic_write(target) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise StoreError(f"Cannot write {what}: {error.strerror}.") from error
    return target


def remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts of dead processes on this machine, and any that has not grown for a day."""
    for path in folder.glob(".*.part"):
        if name := _DRAFT.fullmatch(path.name):
            with suppress(OSError):
                is_orphan = name[1] == _MACHINE and not psutil.pid_exists(int(name[2]))
                if is_orphan or time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    path.unlink()
