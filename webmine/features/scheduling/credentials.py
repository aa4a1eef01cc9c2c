"""The user and password of Scrapyd nodes. Even on loopback a node needs them: it runs any code it is sent,
and lets any web page send it."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from webmine.errors import WebmineError
from webmine.files.atomic import atomic_write

PASSWORD_FILE = "node-password"
_USER = "webmine"


@dataclass(frozen=True)
class Credentials:
    user: str
    password: str = field(repr=False)


def find_credentials(directory: Path) -> Credentials | None:
    """From the variables that Scrapyd itself reads, or else the password that `webmine node` made."""
    password = os.environ.get("SCRAPYD_PASSWORD")
    with suppress(FileNotFoundError):
        password = password or (directory / PASSWORD_FILE).read_text().strip()
    return Credentials(os.environ.get("SCRAPYD_USERNAME") or _USER, password) if password else None


def ensure_credentials(directory: Path) -> Credentials:
    if found := find_credentials(directory):
        return found
    # Of nodes that start together, the first wins.
    with suppress(FileExistsError), atomic_write(directory / PASSWORD_FILE, secret=True) as draft:
        draft.write_text(secrets.token_urlsafe(24) + "\n")
    if found := find_credentials(directory):
        return found
    raise WebmineError(f"{directory / PASSWORD_FILE} is empty. Delete it, and a new password is made.")
