"""The peer of throughput.py: what one would write without webmine."""

from typing import ClassVar

import trafilatura
from scrapy import Request, Spider


class PlainSpider(Spider):
    name = "plain"
    custom_settings: ClassVar = {
        "LOG_LEVEL": "ERROR",
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }

    async def start(self):
        for number in range(1, int(self.last) + 1):
            # A saved page may refresh to the real web.
            yield Request(f"{self.url}/{number}", meta={"dont_redirect": True})

    def parse(self, response):
        if found := trafilatura.bare_extraction(response.text, with_metadata=True):
            yield {"url": response.url, "title": found.title, "published": found.date, "text": found.text}
