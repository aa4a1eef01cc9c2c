"""Public labelled data is not part of the project; tests that need it skip where it is absent."""

import pytest

from benchmarks.datasets import DEFAULT_FOLDER


def dataset(name):
    path = DEFAULT_FOLDER / name
    if not path.exists():
        pytest.skip(f"needs {name} of the public data folder (see docs/architecture.md)")
    return path
