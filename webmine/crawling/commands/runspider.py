"""`scrapy runspider`, which ends as `scrapy crawl` does."""

import argparse
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from scrapy import Spider
from scrapy.commands import runspider
from scrapy.exceptions import UsageError
from scrapy.utils.spider import iter_spider_classes

from webmine.crawling import command


class RunSpiderCommand(command.RunningCommand, runspider.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError("Name one Python file that holds a spider.", print_help=False)
        self.run_spider(_last_spider_in(Path(args[0]).resolve()), opts.spargs)


def _last_spider_in(path: Path) -> type[Spider]:
    spec = spec_from_file_location(path.stem, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise UsageError(f"There is no Python file {path}.", print_help=False)
    module = module_from_spec(spec)
    # Settings may name a pipeline in this file, or in one beside it.
    sys.modules.setdefault(path.stem, module)
    sys.path.append(str(path.parent))
    spec.loader.exec_module(module)
    spiders = list(iter_spider_classes(module))
    if not spiders:
        raise UsageError(f"{path} has no spider with a `name`.", print_help=False)
    return spiders[-1]
