import os
import sqlite3

import psutil
import pytest
from sqlalchemy import update

from webmine.errors import StoreError
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.schema import runs as runs_table


@pytest.mark.parametrize("step", [-3600, 3, 3600])
def test_a_step_of_the_clock_ends_no_run(store, monkeypatch, step):
    parent = psutil.Process(os.getppid())
    with store.write() as connection:
        own = runs.start_run(connection, "site", "c", {}, None)
        with monkeypatch.context() as as_parent:
            as_parent.setattr(os, "getpid", lambda: parent.pid)
            other = runs.start_run(connection, "site", "c", {}, None)
        reused = runs.start_run(connection, "site", "c", {}, None)
        connection.execute(update(runs_table).filter_by(id=reused).values(process_started_at=-100))
        # The kernel's boot time moves with the clock, and with it every start time that psutil gives.
        boot_time, create_time = psutil.boot_time(), psutil.Process.create_time
        monkeypatch.setattr(psutil, "boot_time", lambda: boot_time + step)
        monkeypatch.setattr(psutil.Process, "create_time", lambda process: create_time(process) + step)

        assert {run.id for run in runs.active_runs(connection)} == {own, other}


def test_an_old_sqlite_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"SQLite 3\.34\.1.*3\.35 or later"):
        Store(tmp_path)
