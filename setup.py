"""The project is described in pyproject.toml. scrapyd-deploy runs this file."""

from setuptools import find_packages, setup

# The last two lie beside webmine/, and install inside it.
setup(packages=[*find_packages(include=["webmine", "webmine.*"]), "webmine.spiders", "webmine.pipelines"])
