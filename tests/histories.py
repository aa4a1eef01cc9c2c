"""Give a collection a history without a crawl."""

from concurrent.futures import ThreadPoolExecutor

from webmine.crawling.workers.page_work import read_fetched
from webmine.features.changes.noting import finish_digest, note_changes
from webmine.features.changes.queries.closing import Closing, mark_gone
from webmine.features.changes.queries.reading import load_digest
from webmine.pages.sources import ReadingOptions
from webmine.store import runs
from webmine.store.database import Collection
from webmine.store.frontier import crawls, queue
from webmine.store.saving import save_crawled_pages


def read(url, html, **options):
    return read_fetched(html.encode(), url, "text/html", ReadingOptions(**options)).page


def visit(store, answers, collection="news", job=None):
    """Start a run, and store its answers: for each address HTML, a prepared page, or an HTTP status."""
    prepared = {
        url: read(url, answer) if isinstance(answer, str) else answer
        for url, answer in answers.items()
        if not isinstance(answer, int)
    }
    with store.write() as connection:
        run_id = runs.start_run(connection, "site", collection, {}, job)
        crawl = crawls.join(connection, crawls.CrawlIdentity(collection, "site", "", ""), run_id)
        ids = save_crawled_pages(connection, collection, crawl.id, list(prepared.values()))
        queue.add(connection, crawl.id, map(queue.NewTask, answers))
        rows = {
            row_id: {"outcome": "ok", "page_id": ids[prepared[url].url]}
            if url in prepared
            else {"outcome": f"HTTP {answers[url]}"}
            for url, row_id in queue.look_up(connection, crawl.id, list(answers), "url", "id")
        }
        queue.acknowledge(connection, crawl.round, rows)
    return Closing(Collection(store, collection), run_id, crawl.id, crawl.round)


def close(store, run, versions=10):
    """End the run, and return its digest."""
    with store.write() as connection:
        mark_gone(connection, run)
    with ThreadPoolExecutor(1) as pool:
        note_changes(run, versions, pool.submit)
    digest_id = finish_digest(run, None).id
    with store.write() as connection:
        crawls.finish(connection, crawls.Crawl(run.crawl_id, run.round, None))
        runs.update_run(connection, run.run_id, runs.Status.FINISHED)
        return load_digest(connection, digest_id, None)


def crawl(store, answers, versions=10, **options):
    return close(store, visit(store, answers, **options), versions)
