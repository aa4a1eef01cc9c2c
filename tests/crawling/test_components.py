import json

from scrapy.settings import Settings

from webmine.crawling.addon import keep_our_components
from webmine.settings import ADDONS, DOWNLOADER_MIDDLEWARES


def test_a_users_components_join_ours_and_none_switches_one_off():
    given = {"mine.Proxy": 350, "webmine.crawling.browser.reader.BrowserMiddleware": None}
    settings = Settings()
    settings.setmodule("webmine.settings")
    settings.set("DOWNLOADER_MIDDLEWARES", json.dumps(given), "cmdline")
    settings.set("ADDONS", {"mine.Addon": 1}, "spider")

    keep_our_components(settings)

    assert settings.getdict("DOWNLOADER_MIDDLEWARES") == DOWNLOADER_MIDDLEWARES | given
    assert settings.getdict("ADDONS") == ADDONS | {"mine.Addon": 1}
