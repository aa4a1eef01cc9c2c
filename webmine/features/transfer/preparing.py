"""What an import's worker process does with a file. It need not load the database's libraries."""

from webmine.outcomes import NotRead, Outcome
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.store.prepared import PreparedPage, prepare_page


def prepare_file(
    url: str, body: bytes, content_type: str, options: ReadingOptions, is_capture: bool
) -> PreparedPage:
    """A web archive's capture is judged as a crawl would judge it. Raises NotRead, and nothing else."""
    document = read_source(body, url if is_capture else "", content_type, options)
    with failures_as_not_read():
        page = prepare_page(document, url, body=body, content_type=content_type)
    problem = document.problem
    # Whoever saved a page about errors or bot checks has seen it, and wants it.
    if problem and (is_capture or problem.outcome not in (Outcome.BOT_WALL, Outcome.SOFT_404)):
        raise problem
    if not page.word_count:
        raise NotRead(Outcome.NO_TEXT)
    return page
