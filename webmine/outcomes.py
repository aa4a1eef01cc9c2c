"""What became of an address. These words are stored and exported, so they never change."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from webmine.errors import Hint, Message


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
    CONSENT_WALL = "consent wall"
    LOGIN_WALL = "login wall"
    SOFT_404 = "soft 404"
    UNSUPPORTED_TYPE = "unsupported type"
    TOO_LARGE = "too large"
    NO_TEXT = "no text"
    SCAN = "scan without text"
    NEEDS_BROWSER = "needs a browser"
    UNREADABLE = "unreadable"
    NEAR_DUPLICATE = "near-duplicate"
    OPINION = "opinion"
    MISSING = "missing"
    OFF_TOPIC = "off topic"
    BLOCKED = "blocked by profile"
    DROPPED = "dropped"  # by a pipeline of the user's
    SITE_NOTICE = "site notice"  # one text in the place of many stored pages
    REMOVED = "removed"  # from the collection, by the user
    SITEMAP = "sitemap"
    FEED = "feed"
    INDEX = "index"  # of an archive's documents
    ALIAS = "alias"  # another address of a stored page


def http_outcome(status: int) -> str:
    return f"HTTP {status}"


# The job did with these what it was asked to do.
SUCCESSES = (Outcome.OK, Outcome.OFF_TOPIC, Outcome.BLOCKED, Outcome.SCAN, Outcome.ALIAS, Outcome.DROPPED)
# A search result with one of these was read, though the last two leave it without a tier.
READ_RESULTS = (Outcome.OK, Outcome.NEAR_DUPLICATE, Outcome.OPINION)
# These were read for the addresses that they list.
LISTS = (Outcome.SITEMAP, Outcome.FEED, Outcome.INDEX)
# These stand in front of a page, and say nothing of it.
WALLS = (Outcome.BOT_WALL, Outcome.CONSENT_WALL, Outcome.LOGIN_WALL)
# Nothing is at the address.
ABSENCES = (http_outcome(404), http_outcome(410), Outcome.SOFT_404, Outcome.MISSING)
# Asking again later may work.
PASSING_FAILURES = (
    Outcome.TIMEOUT,
    Outcome.CONNECTION_FAILED,
    Outcome.SITE_NOTICE,
    *map(http_outcome, (408, 429, 500, 502, 503, 504, 522, 524)),
)

ADVICE: dict[str, Message] = {
    Outcome.ROBOTS: Message(
        "The site's robots.txt keeps crawlers out. Ask its owner, or use another source."
    ),
    Outcome.NOINDEX: Message("The page asks not to be kept. Use another source."),
    Outcome.TIMEOUT: Message(
        "", Hint("Run again later, or raise the time limit that the detail names.", "Run again later.")
    ),
    Outcome.CONNECTION_FAILED: Message("Check the address and the network, then run again."),
    Outcome.BAD_CERTIFICATE: Message("The site's TLS certificate is not valid. Tell its owner."),
    Outcome.PRIVATE_ADDRESS: Message(
        "", Hint.for_the_host("Set WEBMINE_ALLOW_PRIVATE=1 to fetch from private networks.")
    ),
    Outcome.OFF_SITE: Message("It redirects to another host. Crawl that host instead."),
    Outcome.BOT_WALL: Message("The site checks for bots, and webmine does not work round that."),
    Outcome.CONSENT_WALL: Message(
        "The site asks for consent to cookies first. Save it from a browser and import it."
    ),
    Outcome.LOGIN_WALL: Message(
        "The site asks you to sign in.",
        Hint(
            "Do so in a browser, and add -a cookies=FILE.", "Save its pages from a browser and import them."
        ),
    ),
    Outcome.UNSUPPORTED_TYPE: Message(
        "Only HTML, plain text, JSON lists, PDF, .docx, .pptx and .epub files are read."
    ),
    Outcome.SCAN: Message(
        "The file is kept.",
        Hint(
            "With Tesseract installed (tesseract-ocr), `webmine reread` reads it.",
            "The workbench needs Tesseract to read it.",
        ),
    ),
    Outcome.NEEDS_BROWSER: Message(
        "Its text is made by scripts.",
        Hint("Run with Chromium, its driver and render=auto.", "The workbench needs Chromium to read it."),
    ),
    Outcome.BLOCKED: Message(
        "None of its main text is left.",
        Hint("`webmine filter URL --explain` shows why.", "The profile blocks all of it."),
    ),
    Outcome.DROPPED: Message(
        "A pipeline dropped it.",
        Hint(
            "`webmine export fetches` has its message.", "The fetches table under Downloads has its message."
        ),
    ),
    Outcome.SITE_NOTICE: Message("Many pages gave one text, so what was stored is kept. Run again later."),
    Outcome.REMOVED: Message(
        "You removed it from this collection.", Hint("`webmine allow` lets it back in.")
    ),
    Outcome.OPINION: Message("", Hint("Raise max_subjectivity to keep it.")),
}


def describe_counts(counts: Mapping[str, int], most: int | None = None) -> str:
    """For example "12 ok, 3 HTTP 404"."""
    return ", ".join(f"{count:,} {outcome}" for outcome, count in Counter(counts).most_common(most))


class NotRead(Exception):
    """A page was not read. This ends the page, never the crawl."""

    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(outcome, detail)
        self.outcome = outcome
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome
