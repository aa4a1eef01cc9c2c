"""The real pages that `site` reaches on a site with a trap, and real archives that must be read whole."""

import argparse
import re
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from benchmarks import woven_sites
from benchmarks.crawling import SAVED_PAGES, fresh_webmine
from tests.servers import Server, page
from tests.spiders.helpers import article, stored
from tests.trap_sites import TRAPS, trapped_site
from webmine.store.database import Store

REAL, BUDGET, ARCHIVED = 200, 500, 2000
MANUALS = ("python3.11-doc", "python-django-doc", "postgresql-doc-15")  # Debian's packages


def crawl(routes, start: str, **arguments) -> tuple[set[str], int, list[str]]:
    """Return the stored paths, the number of requests, and the lines that say what was cut."""
    with Server(routes) as site, fresh_webmine() as webmine:
        done = webmine.crawl("site", url=site.url + start, cluster="no", **SAVED_PAGES, **arguments)
        with Store(webmine.directory) as store:
            said = [line for line in done.stdout.split("\n") if re.search("left out|max_pages", line)]
            return set(stored(store, site)), len(site.fetched()), said


def show(name: str, found: int, wanted: int, requests: int, said: list[str]) -> None:
    print(f"{name:<40} {found:>5,} of {wanted:,} real pages, {requests:,} requests", *said, sep="\n    ")


def traps() -> None:
    four = [TRAPS[name] for name in ("filters that echo", "token in the text", "growing path", "calendar")]
    cases = {name: trapped_site(REAL, 2, trap) for name, trap in TRAPS.items()}
    cases["calendar, real pages in one chain"] = trapped_site(REAL, 1, TRAPS["calendar"])
    cases["four at once"] = trapped_site(REAL, 2, *four)
    for name, routes in cases.items():
        paths, *cost = crawl(routes, "/p/0", max_pages=BUDGET)
        show(name, sum(path.startswith("/p/") for path in paths), REAL, *cost)


def indexed_archive(asked):
    """The 200 pages of its index have one text, and its documents differ only in a number."""
    if asked.path == "/index":
        number = int(asked.query["page"])
        links = [f"/view?id={n}" for n in range(10 * number, 10 * number + 10)]
        return article("index", links + [f"/index?page={number + 1}"] * (10 * number + 10 < ARCHIVED))
    return page("Order", f"Order {asked.query['id']} is dismissed.") if asked.path == "/view" else None


def dated_archive(asked):
    """Each day links only to the next."""
    if not asked.path.startswith("/view/"):
        return None
    following = date.fromisoformat(asked.path.removeprefix("/view/")) + timedelta(1)
    return article(asked.path, [f"/view/{following}"] * ((following - date(2015, 1, 1)).days < ARCHIVED))


def archives() -> None:
    for name, routes, start in (
        ("an archive behind an index", indexed_archive, "/index?page=0"),
        ("a chain of dated pages", dated_archive, "/view/2015-01-01"),
    ):
        paths, *cost = crawl(routes, start, max_pages=ARCHIVED + 100)
        show(name, sum(path.startswith("/view") for path in paths), ARCHIVED, *cost)


def woven() -> None:
    for site in woven_sites.SITES:
        paths, *cost = crawl(
            lambda a, site=site: None if "robots" in a.path else site(a), "/", max_pages=BUDGET
        )
        show(site.__name__.replace("_", " "), len(paths.intersection(woven_sites.PATHS)), REAL, *cost)


def manual(folder: Path) -> None:
    """Every page links to a calendar as well, and the budget is half as much again as the manual needs."""
    entrance, calendar = TRAPS["calendar"]
    link = f'<a href="{entrance}">Events</a></body>'.encode()

    def answer(asked):
        if asked.path.startswith(entrance):
            return calendar(asked)
        file = folder / asked.path[1:]
        return file.read_bytes().replace(b"</body>", link) if _is_page(file) else None

    linked = _linked_pages(folder)
    paths, *cost = crawl(answer, "/index.html", max_pages=len(linked) * 3 // 2)
    show(folder.parent.name, len(paths & linked), len(linked), *cost)
    for path in sorted(linked - paths)[:10]:
        print("    not stored:", path)


def _is_page(file: Path) -> bool:
    return file.suffix == ".html" and file.is_file()


def _linked_pages(folder: Path) -> set[str]:
    found, unread = set(), ["/index.html"]
    while unread:
        if (path := unread.pop()) not in found and _is_page(file := folder / path[1:]):
            found.add(path)
            hrefs = re.findall(r'<a [^>]*href="([^"#:]+)["#]', file.read_text(errors="replace"))
            unread += {urljoin(path, href) for href in set(hrefs)} - found
    return found


def main() -> None:
    parts = {"traps": traps, "woven": woven, "archives": archives}
    parts |= {name: partial(manual, Path("/usr/share/doc", name, "html")) for name in MANUALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
