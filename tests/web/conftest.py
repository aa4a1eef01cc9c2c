import pytest

from tests.web import hostile
from tests.web.driving import browsing
from webmine.store.database import Store


@pytest.fixture(scope="session")
def hostile_store(tmp_path_factory):
    """To be read only."""
    folder = tmp_path_factory.mktemp("hostile")
    with Store(folder, f"sqlite:///{folder}/webmine.db") as store:
        hostile.fill(store)
        yield store


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def browser(chromium, downloads):
    with browsing(chromium, downloads) as user:
        yield user


@pytest.fixture
def user(browser):
    browser.complaints()  # forget those of the test before
    return browser
