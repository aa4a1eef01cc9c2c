"""Know a judgment by its fields. This loads none of the courts' patterns."""

from collections.abc import Mapping
from typing import Any

_TELLING_FIELDS = ("petitioner", "respondent", "bench", "case_number", "principal_statute")


def is_judgment(fields: Mapping[str, Any]) -> bool:
    """Whether a page with these fields was read as a judgment."""
    return any(name in fields for name in _TELLING_FIELDS)


def printed_bench(fields: Mapping[str, Any]) -> list[str]:
    """Empty also where `bench` is a user's own field of another shape."""
    bench = fields.get("bench")
    return [name for name in bench if isinstance(name, str)] if isinstance(bench, list) else []
