from tests.commands import Webmine
from tests.extending import check_the_package_works, gazette_site, install_package


def test_the_documented_package_extends_a_clone(serve, store, tmp_path):
    install_package(tmp_path / "source", tmp_path / "site")
    webmine = Webmine(store.directory, PYTHONPATH=str(tmp_path / "site"))

    check_the_package_works(lambda words: webmine.run(*words).stdout, gazette_site(serve), store)
