"""A process that runs the driver, and clears up after it when its own standard input closes.

The crawl holds the other end of that pipe, so the browser goes however the crawl ends, kill -9 included.
"""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def keep(command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform == "linux":  # the browser stays our descendant even if its driver dies
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="webmine-browser-", ignore_cleanup_errors=True) as folder:
        # Chromium puts a socket in TMPDIR and fails if that path is long, so it is given a relative one.
        places = {"TMPDIR": ".", **dict.fromkeys(["TMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], folder)}
        try:
            subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=folder, env={**os.environ, **places})
            os.close(sys.stdout.fileno())  # so that the reader sees the end if the driver dies
            sys.stdin.read()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _end_descendants()


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=1)


if __name__ == "__main__":
    keep(sys.argv[1:])
