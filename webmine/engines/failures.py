"""The ways in which a search fails. None of them is "no results"."""

from webmine.errors import SearchError


class Blocked(SearchError):
    """The engine refused the key or the client, or asked for a CAPTCHA."""


class Inconclusive(Blocked):
    """There are no results for one keyword, but a part of the engine was down. Others may well work."""


class Throttled(SearchError):
    """The engine wants fewer requests, or a quota is used up."""


class UnknownLayout(SearchError):
    """The reply is neither results nor a statement that there are none."""
