"""Imported by the server that page readers are forked from: it loads what their first page would."""

import gc

import webmine.crawling.workers.serving
import webmine.features.transfer.preparing
import webmine.pages.judgments.judgment
import webmine.pages.pdf.reader
import webmine.text.differences  # noqa: F401
from tests.servers import page
from webmine.crawling.workers.page_work import read_fetched
from webmine.pages.sources import ReadingOptions

for text in ("The bees make honey from the nectar of the flowers. " * 9, "Bakori mutelo nashivor. " * 9):
    read_fetched(page("Bees", text, ["/next"]).encode(), "http://a.test/", "text/html", ReadingOptions())
gc.freeze()
