"""A private PostgreSQL server on loopback."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_pg_ctl():
    # Debian keeps the server's programs off the PATH.
    return shutil.which("pg_ctl") or max(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"), default=None)


class Postgres:
    def __init__(self):
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="webmine-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("init", "-o", "--username=webmine --auth=trust --encoding=UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c fsync=off -k {self._folder}"
        self._control("start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self):
        self._control("stop", "--wait", "--mode", "immediate")

    def new_database(self, copy_of="template1"):
        """`copy_of` is the URL of another one, which nobody has open."""
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self._url(name)

    def drop_database(self, url):
        """While its files are young they have not reached the disk, from which removing them is slow."""
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://webmine@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _control(self, *arguments):
        command = [find_pg_ctl(), "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)
