import os
import subprocess
import sys

import pytest

from webmine.files.atomic import atomic_write

KILLED = """
import os, pathlib, sys
from webmine.files.atomic import atomic_write
with atomic_write(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic_write(tmp_path / "a") as draft:
        draft.write_text("new")
        raise ZeroDivisionError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_only_abandoned_drafts_are_removed(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"])
    assert len(list(tmp_path.iterdir())) == 1
    for name in (f".{'0' * 8}-1-{'0' * 32}.part", ".mine.part"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    with atomic_write(tmp_path / "a"), atomic_write(tmp_path / "b"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.part", "a", "b"]


def test_a_secret_is_private_and_is_never_replaced(tmp_path):
    with atomic_write(tmp_path / "key", secret=True) as draft:
        draft.write_text("first")
    with pytest.raises(FileExistsError), atomic_write(tmp_path / "key", secret=True) as draft:
        draft.write_text("second")
    assert [(path.read_text(), path.stat().st_mode & 0o77) for path in tmp_path.iterdir()] == [("first", 0)]
