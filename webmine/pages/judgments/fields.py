"""Know a judgment by its fields. This loads none of the courts' patterns."""

from collections.abc import Mapping
from typing import Any

_TELLING_FIELDS = ("petitioner", "respondent", "bench", "case_number", "principal_statute")
QUOTING_FIELDS = ("disposition_sentence", "closing_lines")
# Worked out from the text, so that a later reading may rightly leave one out.
DERIVED_FIELDS = ("principal_statute", "sections", "disposition", *QUOTING_FIELDS)


def is_judgment(fields: Mapping[str, Any]) -> bool:
    """Whether a page with these fields was read as a judgment."""
    return any(name in fields for name in _TELLING_FIELDS)


def listed(fields: Mapping[str, Any], name: str) -> list[str]:
    """The entries of a list. Empty also where a user's own field of that name has another shape."""
    value = fields.get(name)
    return [entry for entry in value if isinstance(entry, str)] if isinstance(value, list) else []
