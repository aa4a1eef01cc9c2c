"""The record of how a page was read. It is stored with the source, so that `reread` can do the same."""

import hashlib
import json
import re
from typing import Any

# Raise this, together with the store's format, when a release reads pages better than the one before.
READER = 3
_IGNORED = re.compile("[\x00\ud800-\udfff]")  # the store leaves these out
_COMPARED_TITLE_CHARACTERS = 200  # the store cuts long titles


def checksums(page: Any) -> dict[str, Any]:
    """Checksums of a document or a stored page. A value whose checksum differs later was set by the user."""
    return {
        "title": _checksum(_plain(page.title)[:_COMPARED_TITLE_CHARACTERS]),
        "published": _checksum(page.published),
        "text": _checksum(page.text),
        "fields": {name: _checksum(value) for name, value in page.fields.items()},
    }


def _checksum(value: Any) -> str:
    text = _plain(value) if isinstance(value, str) else json.dumps(value, default=str).replace("\\u0000", "")
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def _plain(text: str) -> str:
    return " ".join(_IGNORED.sub("", text).split())
