"""Errors that a user can act on. Commands print their message as one line."""


class WebmineError(Exception):
    """The job could not be done. The message names the cause and what to try."""


class InputError(WebmineError):
    """An argument or a file is wrong."""


class StoreError(WebmineError):
    """The database could not be opened, read or written."""


class SearchError(WebmineError):
    """A search engine refused, or answered with something other than results."""
