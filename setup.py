"""For scrapyd-deploy, which runs this file. The project is described in pyproject.toml."""

from setuptools import setup

setup()
