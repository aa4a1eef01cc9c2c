"""Pages a second over 100 loopback hosts at the default settings, and the shortest delay at any of them."""

import argparse
import asyncio
import math
import signal
import time
from contextlib import ExitStack
from itertools import pairwise

import psutil

from benchmarks.crawling import fresh_webmine
from tests.postgres import Postgres
from tests.spiders.helpers import article

HOSTS, LINKS, DELAY = 100, 10, 0.5
WARM_UP = 12
CASES = {"instant": (0.0, 0), "slow": (0.5, 0), "hanging": (0.5, 10)}  # latency, and hosts that hang
PLAIN_SPIDER = """
import scrapy

class Plain(scrapy.Spider):
    name = "plain"

    async def start(self):
        for url in self.url.split():
            yield scrapy.Request(url)

    def parse(self, response):
        yield {"url": response.url, "html": response.text}
        yield from response.follow_all(css="a")
"""


class Host:
    """A site without end. One that hangs does so from its second page on."""

    def __init__(self, number: int, latency: float, hangs: bool) -> None:
        self.address, self._latency, self._hangs = f"127.0.1.{number + 1}", latency, hangs
        self.pages: list[tuple[float, float]] = []  # when each was asked for, and answered

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                asked_at, number = time.monotonic(), path.removeprefix("/p/")
                if self._hangs and number.isdigit() and int(number):
                    await reader.read()
                    return
                await asyncio.sleep(self._latency)
                self.pages.append((asked_at, time.monotonic()))
                body = self._page(int(number)).encode() if number.isdigit() else b""
                head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
                writer.write(head.encode() + body)
        except (asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            pass
        finally:
            writer.close()

    def _page(self, number: int) -> str:
        return article(f"{self.address} {number}", [f"/p/{LINKS * number + n + 1}" for n in range(LINKS)])


async def measure(case: str, options: argparse.Namespace, database: str) -> None:
    latency, hanging = CASES[case]
    hosts = [Host(number, latency, number < hanging) for number in range(HOSTS)]
    servers = [await asyncio.start_server(host.serve, host.address) for host in hosts]
    urls = " ".join("http://{}:{}/p/0".format(*server.sockets[0].getsockname()) for server in servers)
    with fresh_webmine(WEBMINE_DB=database) as webmine:
        (plain := webmine.directory / "plain.py").write_text(PLAIN_SPIDER)
        command = ["runspider", plain] if options.plain else ["crawl", "site"]
        crawls = [
            webmine.start_scrapy(*command, "-a", f"url={urls}", "-a", "cluster=no")
            for _ in range(options.workers)
        ]
        while not any(host.pages for host in hosts):
            await asyncio.sleep(0.1)
        await asyncio.sleep(WARM_UP)
        start, cpu_before = time.monotonic(), cpu_seconds()
        await asyncio.sleep(options.seconds)
        end, cpu = time.monotonic(), cpu_seconds() - cpu_before
        for crawl in crawls:
            crawl.send_signal(signal.SIGKILL)
            crawl.communicate()
    for server in servers:
        server.close()
    served = sum(start < answered <= end for host in hosts for _, answered in host.pages)
    gaps = [asked - answered for host in hosts for (_, answered), (asked, _) in pairwise(sorted(host.pages))]
    rate, ideal = served / (end - start), HOSTS / (latency + DELAY)
    print(
        f"{case:<8} {rate:5.1f} pages a second, {rate / ideal:.0%} of {ideal:.0f}; "
        f"{1000 * cpu / max(served, 1):.1f} CPU ms a page; shortest delay {min(gaps, default=math.nan):.3f} s"
    )


def cpu_seconds() -> float:
    crawls = psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:2]) for process in crawls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--seconds", type=float, default=60, help=f"to measure for, after {WARM_UP}")
    parser.add_argument("--workers", type=int, default=1, help="the times that the command is started")
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--plain", action="store_true", help="run a plain Scrapy spider in place of site")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if options.postgresql else None
        for case in options.cases:
            asyncio.run(measure(case, options, postgres.new_database() if postgres else ""))


if __name__ == "__main__":
    main()
