"""The JSON that a webhook is sent."""

from typing import Any

from webmine.features.changes import Digest, Entry, Kind
from webmine.text.differences.words import shortened
from webmine.urls import without_secrets

_EDITS_A_PAGE, _CHARACTERS_AN_EDIT = 3, 300
_LONGEST_TEXT = 1900  # Discord takes 2,000


def message(
    job: str, batch: str, collection: str | None, digests: list[Digest], failure: str | None
) -> dict[str, Any]:
    """Chat services show `text` or `content`, and programs read the rest."""
    failure = failure and without_secrets(failure)
    news = [digest.news for digest in digests if digest.counts]
    text = f"webmine job {job}: " + "; ".join([*news, *([f"failed. {failure}"] if failure else [])])
    # A failure may quote a page, which must not be able to ping a channel or forge a link.
    text = text.translate(str.maketrans("<>@[]", "‹›＠()"))[:_LONGEST_TEXT]
    return {
        "text": text,
        "content": text,
        "job": job,
        "run": batch,
        "collection": collection,
        "status": "failed" if failure else "finished",
        "error": failure,
        "counts": {kind: sum(digest.counts.get(kind, 0) for digest in digests) for kind in Kind},
        "changes": [
            _entry(entry) for digest in digests for some in digest.entries.values() for entry in some
        ],
    }


def _entry(entry: Entry) -> dict[str, Any]:
    edits = [shortened(edit, _CHARACTERS_AN_EDIT) for edit in entry.edits[:_EDITS_A_PAGE]]
    return {
        "change": entry.kind,
        "url": without_secrets(entry.url),
        "title": entry.title,
        "keyword": entry.keyword,
        "detail": entry.detail,
        "added": "\n".join(edit.added for edit in edits if edit.added),
        "removed": "\n".join(edit.removed for edit in edits if edit.removed),
    }
