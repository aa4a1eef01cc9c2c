"""Work for a worker process. It is not in the test's module, whose imports would use up the time limit."""

import time

from webmine.pages.pdf.ocr_settings import read_settings, time_listeners


def slow_page_of_a_scan():
    for listener in time_listeners:
        listener(read_settings().timeout)
    time.sleep(1.2)
    return read_settings()
