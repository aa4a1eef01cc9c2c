"""The process of `api.crawl`. Its command and settings come on standard input."""

import os
import pickle
import signal
import sys
import threading


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "webmine.settings"
    words, given = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_the_program, daemon=True).start()

    from scrapy.cmdline import execute
    from scrapy.utils.project import get_project_settings

    settings = get_project_settings()
    settings.setdict(given, "cmdline")
    execute(["webmine", *words], settings)


def _stop_with_the_program() -> None:
    """The pipe closes when the program is killed, as when a notebook is restarted."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
