import gc
import os
import shutil
from contextlib import ExitStack, suppress
from functools import wraps
from unittest.mock import patch

import pytest
from scrapy.settings import Settings

from tests.answering import Answering
from tests.commands import Webmine
from tests.postgres import Postgres, find_pg_ctl
from tests.servers import Server
from tests.warm_workers import warm_workers
from webmine.crawling.browser.programs import NoBrowser, find_programs
from webmine.store.database import SQLITE_FILE, Store, choose_directory

_SLOW_FIXTURES = {"chromium", "held_jobs", "postgres", "serve", "webmine", "wheel"}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a browser, a server, a process or the benchmark data")
    Webmine.in_process = True
    gc.set_threshold(50_000)  # as in a crawl: the libraries' million objects are searched less often


os.environ["WEBMINE_RERANKER"] = "none"  # only a test that asks for `models` pays for it


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that start a browser, a server or a process, which `make check` leaves out."""
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames) or "postgresql" in item.name:
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _no_store_of_the_developer(monkeypatch, tmp_path):
    monkeypatch.delenv("WEBMINE_DB", raising=False)
    monkeypatch.setenv("WEBMINE_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("WEBMINE_MODEL", "none")  # only a test that asks for `model` pays for it


@pytest.fixture(scope="session", autouse=True)
def _new_stores_are_copies(tmp_path_factory):
    """The migrations run once, and each new SQLite store of this process is a copy of the result."""
    migrated = tmp_path_factory.mktemp("migrated") / SQLITE_FILE
    Store(migrated.parent, f"sqlite:///{migrated}").close()
    open_store = Store.__init__

    @wraps(open_store)
    def open_copy(store, directory=None, url=None):
        file = choose_directory(directory) / SQLITE_FILE
        with suppress(OSError):  # which is for the store to report
            if not (url or os.environ.get("WEBMINE_DB") or file.exists()):
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(migrated, file)
        open_store(store, directory, url)

    with patch.object(Store, "__init__", open_copy):
        yield


@pytest.fixture(scope="session", autouse=True)
def _readers_start_warm():
    """An import through the API starts a reader too."""
    with warm_workers():
        yield


@pytest.fixture
def model(monkeypatch):
    """The default embedding model alone. For a command, give `Webmine` the variable WEBMINE_MODEL=""."""
    from webmine.text.meaning.model import load_model

    monkeypatch.delenv("WEBMINE_MODEL")
    loaded = load_model()
    if loaded.model is None:
        pytest.skip(loaded.warning)
    return loaded.model


@pytest.fixture
def models(model, monkeypatch):
    """The default embedding model and cross-encoder."""
    from webmine.text.meaning.model import load_models

    monkeypatch.delenv("WEBMINE_RERANKER")
    if (loaded := load_models()).warning:
        pytest.skip(loaded.warning)
    return loaded


@pytest.fixture(scope="session")
def postgres():
    if not find_pg_ctl():
        pytest.skip("needs a PostgreSQL server: apt-get install postgresql")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_database(postgres, tmp_path_factory):
    url = postgres.new_database()
    Store(tmp_path_factory.mktemp("migrated"), url).close()
    return url


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_programs(Settings())
    except NoBrowser:
        pytest.skip("needs Chromium and its driver: apt-get install chromium chromium-driver")


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def browser(chromium, downloads):
    from tests.web.driving import browsing

    with browsing(chromium, downloads) as user:
        yield user


@pytest.fixture
def user(browser):
    """A person in front of the Chromium that all tests share."""
    browser.complaints()  # forget those of the test before
    return browser


@pytest.fixture(scope="session")
def hostile_store(tmp_path_factory):
    """To be read only."""
    from tests.web import hostile

    with Store(folder := tmp_path_factory.mktemp("hostile"), f"sqlite:///{folder}/webmine.db") as store:
        hostile.fill(store)
        yield store


@pytest.fixture
def held_jobs(monkeypatch):
    """The app's jobs start no process, and wait for `finish` or `ended` of features/jobs/running.py."""
    from tests.features.jobs.running import HOLDING

    monkeypatch.setattr("webmine.features.jobs.jobs.subprocess", HOLDING)


@pytest.fixture
def store(tmp_path):
    """The SQLite store that the `webmine` fixture's commands use too."""
    with Store(tmp_path / "data") as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def any_store(request, tmp_path):
    url = None
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database(request.getfixturevalue("migrated_database"))
    with Store(tmp_path / "data", url) as opened:
        yield opened


@pytest.fixture
def webmine(tmp_path):
    return Webmine(tmp_path / "data")


@pytest.fixture
def serve():
    """serve(routes, host="127.0.0.1") starts a server that lasts for the test."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(Server(*arguments, **options))


@pytest.fixture
def answer():
    """answer(routes) is `serve` without a connection, for a crawl in this process."""
    with ExitStack() as sites:
        yield lambda *arguments, **options: sites.enter_context(Answering(*arguments, **options))
