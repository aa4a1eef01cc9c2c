"""`scrapy crawl`, with a true exit status and a short closing table."""

import argparse
import gc

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from webmine.crawling import command


class CrawlCommand(command.RunningCommand, crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process is not None
        spiders = self.crawler_process.spider_loader.list()
        if len(args) != 1 or args[0] not in spiders:
            raise UsageError(f"Name one spider: {', '.join(sorted(spiders))}.", print_help=False)
        gc.freeze()  # what has been imported need not be searched for cycles
        self.run_spider(args[0], opts.spargs)
