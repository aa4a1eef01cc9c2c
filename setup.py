"""The project is described in pyproject.toml. scrapyd-deploy runs this file."""

from setuptools import setup

setup()
