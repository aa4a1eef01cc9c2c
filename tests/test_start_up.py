"""Libraries that take a noticeable time to import stay out of small jobs."""

import pytest

from tests.commands import Webmine
from tests.servers import Server
from tests.spiders.helpers import tree_site

pytestmark = pytest.mark.slow
FOR_OTHER_JOBS = {
    *("alembic", "flask", "psycopg", "selenium"),
    *("pandas", "pyarrow", "openpyxl", "pypdfium2"),
    *("sklearn", "scipy.linalg", "scipy.special", "scipy.stats"),
    *("huggingface_hub", "onnxruntime", "tokenizers"),
}
FOR_A_CRAWL = {"scrapy", "sqlalchemy", "pydantic", "numpy", "scipy", "jinja2", "selectolax", "fasttext"}


def imported(done):
    """By the command and by its workers."""
    lines = done.stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}


def test_help_imports_no_heavy_library(tmp_path):
    modules = imported(Webmine(tmp_path, PYTHONPROFILEIMPORTTIME="1").run("--help"))
    assert "typer" in modules
    assert not modules & (FOR_OTHER_JOBS | FOR_A_CRAWL)


def test_a_small_crawl_imports_only_what_it_needs(tmp_path):
    webmine = Webmine(tmp_path, PYTHONPROFILEIMPORTTIME="1", WEBMINE_MODEL="")
    with Server(tree_site(6)) as server:
        done = webmine.crawl("site", url=f"{server.url}/p/0")
    assert "Categories" in done.stdout
    assert "Report" in done.stdout
    assert {"selectolax.lexbor", "webmine.crawling.browser.reader"} <= imported(done)
    assert not imported(done) & FOR_OTHER_JOBS
