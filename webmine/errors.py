"""Errors and notes that a user can act on: a cause, and a hint that each shell gives in its own words."""

from typing import NamedTuple, Self

# A fetch's detail is stored and exported as one text, in the terminal's wording. These are the app's words.
_DETAILS_IN_APP = {
    "; set WEBMINE_ALLOW_PRIVATE=1 to fetch it": "",
    ", then run `webmine reread`": "",
    "; if the scan is clear, check WEBMINE_OCR_LANGUAGES": "",
    " of WEBMINE_OCR_LANGUAGES": "",
    "more than REDIRECT_MAX_TIMES": "more than the crawler follows",
    "than DOWNLOAD_MAXSIZE": "than the size limit",
    "within DOWNLOAD_TIMEOUT": "within the time limit",
    "over WEBMINE_READ_TIMEOUT": "over the time limit",
    "over WEBMINE_OCR_TIMEOUT": "over the time limit",
    "than WEBMINE_RENDER_TIMEOUT": "than the time limit",
    "than WEBMINE_MAX_WAIT": "than the crawler waits",
    "is over WEBMINE_MAX_WAIT": "is more than the crawler waits",
}


class Hint(NamedTuple):
    """What to try."""

    terminal: str  # names flags, commands and settings
    app: str = ""  # names fields and links; empty if nothing can be done there

    @classmethod
    def for_the_host(cls, terminal: str) -> Self:
        """Advice on a setting or a program, which nobody can follow in a browser."""
        return cls(terminal, "Only whoever runs this workbench can change that.")


class Message(str):
    """A cause and its hint. As a text, it is what a terminal shows.

    A hint that is plain text suits both shells. Without a hint, a cause that is a Message keeps its own.
    """

    cause: str
    hint: Hint

    def __new__(cls, cause: str, hint: Hint | str = "") -> Self:
        if isinstance(cause, Message) and not hint:
            hint, cause = cause.hint, cause.cause
        hint = hint if isinstance(hint, Hint) else Hint(hint, hint)
        message = super().__new__(cls, " ".join(filter(None, [cause, hint.terminal])))
        message.cause, message.hint = cause, hint
        return message


class WebmineError(Exception):
    """The job could not be done."""

    def __init__(self, cause: str, hint: Hint | str = "") -> None:
        self.message = Message(cause, hint)
        self.cause, self.hint = self.message.cause, self.message.hint
        super().__init__(self.message)


class InputError(WebmineError):
    """An argument or a file is wrong."""


class StoreError(WebmineError):
    """The database could not be opened, read or written."""


class SearchError(WebmineError):
    """A search engine refused, or answered with something other than results."""


def in_app(said: object) -> str:
    """An error, a message or any text, as the workbench shows it."""
    text = str(said)
    if isinstance(said, WebmineError | Message):
        text = " ".join(filter(None, [said.cause, said.hint.app]))
    for terminal, app in _DETAILS_IN_APP.items():
        text = text.replace(terminal, app)
    return text
