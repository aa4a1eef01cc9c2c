"""`scrapy parse`, which stores nothing unless it is given --pipelines."""

import argparse
from typing import Any

from scrapy import Request, Spider
from scrapy.commands import parse
from scrapy.exceptions import UsageError
from scrapy.http import Response
from scrapy.utils.spider import spidercls_for_request

from webmine.crawling.arguments import Arguments
from webmine.crawling.plain.run import ONLY_SHOWS
from webmine.crawling.spider import MiningSpider
from webmine.crawling.workers.page_work import read_fetched
from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.sources import ReadingOptions


class _PreviewSpider(Spider):
    """Shows the page as webmine's own spiders read it. Their callbacks only hand it to the pipelines."""

    name = "preview"
    options = ReadingOptions(links=True)

    def parse(self, response: Response, **kwargs: Any) -> Any:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        try:
            reading = read_fetched(response.body, response.url, content_type, self.options)
        except NotRead as reason:
            self.logger.error("%s was not read (%s).", response.url, reason)
            return
        page = reading.page
        yield {"url": page.url, "title": page.title, "published": page.published, "text": page.text}
        yield from (Request(link.address) for link in reading.links.followed)


class ParseCommand(parse.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        if not opts.pipelines:
            self.settings.set(ONLY_SHOWS, True, "cmdline")

    def set_spidercls(self, url: str, opts: argparse.Namespace) -> None:
        assert self.crawler_process is not None
        loader = self.crawler_process.spider_loader
        if opts.spider and opts.spider not in loader.list():
            raise UsageError(f"Name one spider: {', '.join(sorted(loader.list()))}.", print_help=False)
        chosen = loader.load(opts.spider) if opts.spider else spidercls_for_request(loader, Request(url))
        if chosen and not issubclass(chosen, MiningSpider):
            return super().set_spidercls(url, opts)
        reading = {name: opts.spargs[name] for name in opts.spargs.keys() & {"keep", "css", "xpath"}}
        try:
            given = Arguments.parse({"collection": _PreviewSpider.name} | reading)
        except InputError as error:
            raise UsageError(str(error), print_help=False) from None
        command = self

        class Preview(_PreviewSpider):
            options = ReadingOptions(given.selector, links=True, keep=given.keep)

            async def start(self) -> Any:
                yield command.prepare_request(self, Request(url), opts)

        self.spidercls = Preview
        return None
