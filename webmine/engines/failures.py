"""The ways in which a search fails. None of them is "no results"."""

from webmine.errors import SearchError


class Blocked(SearchError):
    """The engine refused the key or the client, or asked for a CAPTCHA."""


class BotCheck(Blocked):
    """The engine wants a person. To ask on would be to press it."""


class KeywordRefused(SearchError):
    """The engine does not take this keyword, as it is too long or has signs that mean something there."""


class Unreachable(SearchError):
    """No reply came."""


class Inconclusive(Blocked):
    """There are no results for one keyword, but a part of the engine was down. Others may well work."""


class Throttled(SearchError):
    """The engine wants fewer requests, or a quota is used up."""


class UnknownLayout(SearchError):
    """The reply is neither results nor a statement that there are none."""
