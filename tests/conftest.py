from contextlib import ExitStack

import pytest
from scrapy.settings import Settings

from tests.commands import Webmine
from tests.postgres import Postgres, find_pg_ctl
from tests.servers import Server
from webmine.crawling.browser.programs import NoBrowser, find_programs
from webmine.store.database import Store

_SLOW_FIXTURES = {"chromium", "postgres", "serve", "webmine", "wheel"}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a browser, a server, a process or the benchmark data")
    Webmine.in_process = True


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


@pytest.fixture
def model(monkeypatch):
    """The default embedding model. For a command, give `Webmine` the variable WEBMINE_MODEL=""."""
    from webmine.text.meaning.model import load_model

    monkeypatch.delenv("WEBMINE_MODEL")
    loaded = load_model()
    if loaded.model is None:
        pytest.skip(loaded.warning)
    return loaded.model


@pytest.fixture(scope="session")
def postgres():
    if not find_pg_ctl():
        pytest.skip("needs a PostgreSQL server: apt-get install postgresql")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_programs(Settings())
    except NoBrowser:
        pytest.skip("needs Chromium and its driver: apt-get install chromium chromium-driver")


@pytest.fixture
def store(tmp_path):
    """The SQLite store that the `webmine` fixture's commands use too."""
    with Store(tmp_path / "data") as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def any_store(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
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
