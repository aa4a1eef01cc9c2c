"""The download itself: its handler, and the cookies, logins and redirects that go with a request."""

from webmine.crawling.download.handler import LEAST_DELAY, PoliteDownloadHandler

__all__ = ["LEAST_DELAY", "PoliteDownloadHandler"]
