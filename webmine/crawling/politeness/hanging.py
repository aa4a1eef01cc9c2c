"""Backing off from a host that lets its requests time out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError

NOT_ASKED = "not asked, since its host had let several other addresses time out"
_STRIKES_TO_SKIP = 3
_SKIP_FACTOR = 4


@dataclass(slots=True)
class _Record:
    urls: set[str] = field(default_factory=set)  # that have timed out since the host's last answer
    struck_at: float = 0.0
    to_skip: int = 0


class HangingHosts:
    """Each address that times out doubles its host's delay, until the host answers again.

    From the third on, ever more addresses are skipped between two tries: 4, 16, 64. So a dead host's
    addresses soon have an outcome, while a host with a run of slow pages is still found to be alive.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._records: dict[str, _Record] = {}
        self._skipped_at: set[str] = set()
        self._recovered: set[str] = set()

    def delay_at(self, host: str) -> float:
        record = self._records.get(host)
        return self._timeout * min(2 ** len(record.urls) / 64, 1) if record else 0

    def left_to_skip(self, host: str) -> int:
        record = self._records.get(host)
        return record.to_skip if record else 0

    def skips(self, host: str) -> bool:
        """Say whether the next address of the host is to end without a request, and count it if so."""
        if not self.left_to_skip(host):
            return False
        self._records[host].to_skip -= 1
        self._skipped_at.add(host)
        return True

    def take_recovered(self) -> list[str]:
        """Return, once, the hosts that have answered since addresses of theirs were skipped."""
        recovered, self._recovered = sorted(self._recovered), set()
        return recovered

    @contextmanager
    def watching(self, host: str, request: Request) -> Iterator[None]:
        sent_at = time.monotonic()
        try:
            yield
        except DownloadTimeoutError:
            if self._strike(host, request.url, sent_at) > 1:
                request.meta["dont_retry"] = True
            raise
        self._records.pop(host, None)
        if host in self._skipped_at:
            self._skipped_at.remove(host)
            self._recovered.add(host)

    def _strike(self, host: str, url: str, sent_at: float) -> int:
        """Requests that were on the wire together count once."""
        record = self._records.setdefault(host, _Record())
        if url not in record.urls and sent_at > record.struck_at:
            record.urls.add(url)
            record.struck_at = time.monotonic()
            if (over := len(record.urls) - _STRIKES_TO_SKIP) >= 0:
                record.to_skip = _SKIP_FACTOR ** (over + 1)
        return len(record.urls)
