"""`scrapy genspider`, whose usual template is a spider that stores its start page."""

import argparse
from pathlib import Path

from scrapy.commands import genspider


class GenSpiderCommand(genspider.Command):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.set_defaults(template=str(Path(__file__).with_name("page.tmpl")))
