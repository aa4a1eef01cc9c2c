"""What render=auto costs: real pages taken for script shells, the test's time, and a rendered page's."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import argument_parser, read_rows
from tests.crawling.browser.sites import crawl, shell, writes
from tests.servers import Server
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.script_shell import is_script_shell

_FEW, _MANY = 2, 22


def count_shells(path: Path) -> None:
    pages, seconds, shells = 0, 0.0, []
    for row in read_rows(path):
        dom = parse_html(row["html"])
        began = time.process_time()
        is_shell = is_script_shell(dom)
        seconds += time.process_time() - began
        pages += 1
        shells += [row["url"]] * is_shell
    print(f"{path.name}: {len(shells)} of {pages:,} taken for shells, {1000 * seconds / pages:.3f} ms a page")
    for url in shells:
        print(f"  {url}")


def crawl_cpu_seconds(pages: int) -> float:
    """Of the crawl and all that it starts, Chromium included."""
    with TemporaryDirectory() as folder, Server(lambda asked: shell(writes(asked.path))) as site:
        before = os.times()
        crawled = crawl(Path(folder), site, "iterate", url=site.url + "/{n}", last=pages)
        after = os.times()
    if len(crawled.pages) != pages:
        raise SystemExit(crawled.said)
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    for path in sorted((argument_parser(__doc__).parse_args().data / "pages").glob("*.jsonl.xz")):
        count_shells(path)
    each = (crawl_cpu_seconds(_MANY) - crawl_cpu_seconds(_FEW)) / (_MANY - _FEW)
    print(f"A rendered page: {each:.2f} s of CPU")


if __name__ == "__main__":
    main()
