import gc
import os
import shutil
import signal
from contextlib import ExitStack

import pytest
from hypothesis import is_hypothesis_test
from scrapy.settings import Settings

from tests.answering import Answering
from tests.commands import Webmine
from tests.postgres import Postgres, find_pg_ctl
from tests.servers import Server
from tests.sharing import shared_entry_points, shared_migration, shared_routes, shared_statements
from tests.warm_workers import warm_workers
from webmine.crawling.browser.programs import NoBrowser, find_programs
from webmine.store.database import Store

_SLOW_FIXTURES = {
    "chromium",
    "held_jobs",
    "hostile_store",
    "model",
    "models",
    "postgres",
    "serve",
    "webmine",
    "wheel",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make check`")
    config.addinivalue_line("markers", "quick: kept in `make check`, whatever its fixtures")
    Webmine.in_process = True
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts deaf to it
    gc.set_threshold(50_000)  # as in a crawl: the libraries' million objects are searched less often


os.environ["WEBMINE_RERANKER"] = "none"  # only a test that asks for `models` pays for it


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests with a costly fixture and those of Hypothesis, which `make check` leaves out.

    Their files go first and the quick ones fill the end, so that the test workers finish together.
    """
    turns = {}
    for item in items:
        is_costly = _SLOW_FIXTURES.intersection(item.fixturenames) or "postgresql" in item.name
        if (is_costly or is_hypothesis_test(item.obj)) and not item.get_closest_marker("quick"):
            item.add_marker("slow")
        turn = 0 if "chromium" in item.fixturenames else 1 if item.get_closest_marker("slow") else 2
        turns[item.path] = min(turn, turns.get(item.path, turn))
    items.sort(key=lambda item: turns[item.path])


@pytest.fixture(autouse=True)
def _no_store_of_the_developer(monkeypatch, tmp_path):
    monkeypatch.delenv("WEBMINE_DB", raising=False)
    monkeypatch.setenv("WEBMINE_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("WEBMINE_MODEL", "none")  # only a test that asks for `model` pays for it


@pytest.fixture(scope="session", autouse=True)
def _work_is_done_once(tmp_path_factory):
    with (
        shared_migration(tmp_path_factory.mktemp("migrated")),
        shared_statements(),
        shared_routes(),
        shared_entry_points(),
        warm_workers(),
    ):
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

    # The same engine without the browser's own windows and services, which cost more than the pages do.
    lean = chromium._replace(browser=shutil.which("chromium-headless-shell") or chromium.browser)
    with browsing(lean, downloads) as user:
        yield user


@pytest.fixture
def user(browser):
    """A person in front of the Chromium that all tests share."""
    browser.complaints()  # forget those of the test before
    yield browser
    browser.open("about:blank")  # a job's page would go on asking for its progress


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
        server = request.getfixturevalue("postgres")
        url = server.new_database(request.getfixturevalue("migrated_database"))
        request.addfinalizer(lambda: server.drop_database(url))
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
