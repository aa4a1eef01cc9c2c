"""webmine as its users get it: installed, and run far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.commands import PROJECT
from tests.extending import check_the_package_works, gazette_site, install_package

SOURCES = ("webmine", "spiders", "pipelines", "pyproject.toml", "setup.py", "README.md", "LICENSE")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in SOURCES:
        (shutil.copytree if (PROJECT / name).is_dir() else shutil.copy)(PROJECT / name, folder / name)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    return next((folder / "dist").iterdir())


def test_the_wheel_holds_every_file_under_one_name(wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {
        ("" if top == "webmine" else "webmine/") + path.relative_to(PROJECT).as_posix()
        for top in SOURCES[:3]
        for path in (PROJECT / top).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_works_outside_the_checkout_with_the_documented_package(wheel, serve, store, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    install_package(tmp_path / "source", tmp_path / "site")
    # Without `site`, the editable install is not seen; its libraries are added by hand.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries])}

    def run(words):
        command = [sys.executable, "-S", "-m", "webmine", *words]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    check_the_package_works(run, gazette_site(serve), store)
