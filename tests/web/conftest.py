import pytest

from tests.web import hostile
from webmine.store.database import Store


@pytest.fixture(scope="session")
def hostile_store(tmp_path_factory):
    """To be read only."""
    folder = tmp_path_factory.mktemp("hostile")
    with Store(folder, f"sqlite:///{folder}/webmine.db") as store:
        hostile.fill(store)
        yield store
