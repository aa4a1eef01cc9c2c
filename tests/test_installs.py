"""webmine as its users get it: installed, and run far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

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


def test_the_demo_answers_its_syllabus_with_links_that_open_afterwards(webmine):
    shown = webmine.run("demo").stdout
    assert all(word in shown for word in ("Unit 2: Functions", "Report:", "Handout:", "serve"))
    assert "Silhouette" not in shown
    high = [row for row in webmine.export("results", "demo") if row["tier"] == "high"]
    pages = {(row["keyword"], row["url"].rpartition("/")[2]) for row in high}
    assert {("Boolean operations", "booleans.html"), ("Lambda expressions", "lambda.html")} <= pages
    assert "Neural networks" not in dict(pages)
    assert all(Path(url2pathname(urlsplit(row["url"]).path)).exists() for row in high)
