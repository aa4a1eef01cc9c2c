import pytest
from scrapy.settings import Settings

from webmine.crawling.browser.programs import NoBrowser, find_programs


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_programs(Settings())
    except NoBrowser:
        pytest.skip("needs Chromium and its driver: apt-get install chromium chromium-driver")
