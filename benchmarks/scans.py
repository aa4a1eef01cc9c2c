"""What scans cost, and what they do to a crawl. It takes about two minutes; run it on a quiet machine.

ocr: the CPU a page and the word F1, beside one run of the `tesseract` command a page on the same pictures.
lane: how fast ordinary pages are stored behind four scans and without them, and how long Ctrl-C then takes.
"""

import os
import re
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import fmean

import pypdfium2 as pdfium
from sqlalchemy import func, select

from benchmarks.crawling import SAVED_PAGES, fresh_webmine
from benchmarks.datasets import argument_parser, read_rows
from benchmarks.judgments import archive_files
from tests.pdfs import draw_pdf, scanned
from tests.servers import Reply, Server
from webmine.pages.pdf.reader import read_scan
from webmine.store.database import Store
from webmine.store.schema import pages


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def by_command(data: bytes, number: int) -> str:
    bitmap = pdfium.PdfDocument(data)[number].render(200 / 72, grayscale=True)
    picture = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()
    command, one_thread = ["tesseract", "stdin", "stdout", "--dpi", "200"], {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, input=picture, capture_output=True, env=os.environ | one_thread
    ).stdout.decode()


def by_webmine(data: bytes, number: int) -> str:
    lines = read_scan(data, number)
    return "" if isinstance(lines, str) else "\n".join(line.text for line in lines)


def word_f1(*texts: str) -> float:
    first, second = (Counter(re.findall(r"\w+", text.lower())) for text in texts)
    return 2 * (first & second).total() / (first.total() + second.total())


def text_layer(data: bytes) -> str:
    return pdfium.PdfDocument(data)[0].get_textpage().get_text_range()


def measure_ocr(typed: list[bytes], scans: list[bytes]) -> None:
    """Real scans have no true text, so there the F1 is the agreement with the command."""
    by_webmine(scans[0], 0)  # the engine is loaded once, however many pages follow
    sets = {
        "typed pages as pictures": [(draw_pdf(scanned(data)), 0, text_layer(data)) for data in typed],
        "real scans": [(data, 1, "") for data in scans],
    }
    for name, cases in sets.items():
        seconds, scores = Counter(), {by_command: [], by_webmine: []}
        for data, number, truth in cases:
            for read in scores:
                started = cpu_seconds()
                text = read(data, number)
                seconds[read] += cpu_seconds() - started
                scores[read].append(word_f1(truth := truth or text, text))
        for read, found in scores.items():
            cost = f"{seconds[read] / len(cases):.2f} CPU s a page"
            quality = f"word F1 {fmean(found):.3f}, lowest {min(found):.3f}"
            print(f"{len(cases)} {name}, {read.__name__}: {cost}, {quality}")


def count_stored(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.count()).where(pages.c.url.endswith(".html")))


def seconds_to_stop(process: subprocess.Popen) -> float:
    started = time.monotonic()
    process.send_signal(signal.SIGINT)
    process.communicate()
    return time.monotonic() - started


def measure_crawl(ordinary: list[str], scans: list[bytes]) -> float:
    """Pages a second, from the first request until nine in ten are stored: a few have no text."""
    routes = {f"/{n}.pdf": Reply(data, content_type="application/pdf") for n, data in enumerate(scans)}
    routes |= {f"/{n}.html": html for n, html in enumerate(ordinary)}
    with Server(routes) as site, fresh_webmine() as webmine, Store(webmine.directory) as store:
        (listed := Path(webmine.directory, "urls.txt")).write_text(
            "\n".join(site.url + path for path in routes)
        )
        crawl = webmine.start_crawl(
            "site", urls=listed, depth=0, sitemaps="no", max_pages=len(routes), cluster="no", **SAVED_PAGES
        )
        while (stored := count_stored(store)) < 0.9 * len(ordinary):
            with suppress(subprocess.TimeoutExpired):
                raise SystemExit(crawl.communicate(timeout=0.1)[1])
        rate = stored / (time.monotonic() - site.log[0].at)
        stopping = f"Ctrl-C took {seconds_to_stop(crawl):.1f} s"
        print(f"behind {len(scans)} scans: {rate:.1f} pages a second; {stopping}")
    return rate


def measure_import(scan: bytes) -> None:
    with fresh_webmine() as webmine:
        (path := Path(webmine.directory, "scan.pdf")).write_bytes(scan)
        importing = webmine.start("import", path, "-c", "scans")
        said = importing.stderr.readline().strip()
        time.sleep(3)
        print(f"an import said {said!r}; Ctrl-C took {seconds_to_stop(importing):.1f} s")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=["ocr", "lane"])
    parser.add_argument("--pictures", type=int, default=6, help="of each kind")
    parser.add_argument("--pages", type=int, default=400, help="ordinary ones")
    given = parser.parse_args()
    files = [data for _, data in sorted(archive_files(given.data / "judis" / "pdfs.tar.xz"))]
    scans = [data for data in files if not text_layer(data).strip()]
    if given.only != "lane":
        measure_ocr(
            [data for data in files[::17] if data not in scans][: given.pictures], scans[: given.pictures]
        )
    if given.only != "ocr":
        longest = sorted(scans, key=len)[-4:]
        ordinary = [
            row["html"] for row in islice(read_rows(given.data / "pages" / "wcxb.jsonl.xz"), given.pages)
        ]
        alone, behind = measure_crawl(ordinary, []), measure_crawl(ordinary, longest)
        print(f"ordinary pages are stored {behind / alone:.0%} as fast")
        measure_import(longest[-1])


if __name__ == "__main__":
    main()
