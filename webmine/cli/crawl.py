"""`webmine crawl`: Scrapy's command, wherever webmine is installed."""

import os

import typer

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def crawl(context: typer.Context) -> None:
    """Run a spider: search, judis, iterate, site or focused. Takes the options of `scrapy crawl`."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "webmine.settings"
    execute(["webmine", "crawl", *context.args])
