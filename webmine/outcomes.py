"""What became of an address. These words are stored and exported, so they never change."""

from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    PENDING = "pending"
    ROBOTS = "robots"
    NOINDEX = "noindex"
    TIMEOUT = "timeout"
    CONNECTION_FAILED = "connection failed"
    BAD_CERTIFICATE = "bad certificate"
    PRIVATE_ADDRESS = "private address"
    BAD_ADDRESS = "bad address"
    TOO_MANY_REDIRECTS = "too many redirects"
    OFF_SITE = "off site"
    BOT_WALL = "bot wall"
    SOFT_404 = "soft 404"
    UNSUPPORTED_TYPE = "unsupported type"
    TOO_LARGE = "too large"
    NO_TEXT = "no text"
    SCAN = "scan without text"
    NEEDS_BROWSER = "needs a browser"
    UNREADABLE = "unreadable"
    NEAR_DUPLICATE = "near-duplicate"
    MISSING = "missing"
    OFF_TOPIC = "off topic"


def http_outcome(status: int) -> str:
    return f"HTTP {status}"


class NotRead(Exception):
    """A page was not read. This ends the page, never the crawl."""

    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(outcome, detail)
        self.outcome = outcome
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome
