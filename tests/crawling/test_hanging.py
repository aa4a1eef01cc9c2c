from contextlib import suppress

from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError

from webmine.crawling.politeness import HangingHosts


def time_out(hanging, number):
    with suppress(DownloadTimeoutError), hanging.watching("a", Request(f"http://a/{number}")):
        raise DownloadTimeoutError


def test_each_timeout_doubles_the_delay_and_an_answer_ends_it():
    hanging, delays, skips = HangingHosts(timeout=32), [], []
    for number in (1, 1, 2, 3, 4):
        time_out(hanging, number)
        delays.append(hanging.delay_at("a"))
        skips.append(sum(iter(lambda: hanging.skips("a"), False)))
    assert delays == [1, 1, 2, 4, 8]
    assert skips == [0, 0, 0, 4, 16]
    assert hanging.delay_at("b") == 0

    with hanging.watching("a", Request("http://a/5")):
        pass
    assert hanging.delay_at("a") == 0
    assert [hanging.take_recovered(), hanging.take_recovered()] == [["a"], []]
