"""scrapy-selenium's own request, from a spider that is not webmine's, with webmine in a zipped egg."""

import json
import subprocess
import sys

from selenium.webdriver.support.expected_conditions import title_is

from tests.crawling.browser.sites import shell, writes
from tests.servers import Reply
from tests.spiders.helpers import prose
from webmine.crawling.browser.request import RenderRequest
from webmine.features.scheduling.hosting import write_egg

PROGRAM = """
import json, sys
import scrapy, webmine
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy_selenium import SeleniumRequest
from selenium.webdriver.support.expected_conditions import title_is

class Visitor(scrapy.Spider):
    name = "visitor"
    handle_httpstatus_list = [404]

    async def start(self):
        options = {"wait_until": title_is("App"), "wait_time": 60, "script": "document.title = 'Changed'"}
        for url in sys.argv[1:]:
            yield SeleniumRequest(url=url, screenshot=True, **options)

    def parse(self, response):
        print(json.dumps({
            "status": response.status,
            "header": response.headers["X-Court"].decode(),
            "title": response.css("title::text").get(),
            "text": response.css("#app p::text").get(),
            "screenshot": response.meta.get("screenshot", b"")[1:4].decode(),
            "package": webmine.__path__[0],
        }))

settings = Settings({"SPIDER_MODULES": [], "EXTENSIONS": {}, "WEBMINE_ALLOW_PRIVATE": True})
settings.setmodule("webmine.settings", "default")
process = AsyncCrawlerProcess(settings)
process.crawl(Visitor)
process.start()
"""


def test_a_selenium_request_gets_the_true_status_and_headers(chromium, serve, webmine, tmp_path):
    write_egg(egg := tmp_path / "webmine.egg")
    headers = {"X-Court": "supreme"}
    site = serve({"/": Reply(shell(writes(1)), 203, headers), "/gone": Reply(shell(writes(2)), 404, headers)})
    program = f"import sys; sys.path.insert(0, {str(egg)!r})\n{PROGRAM}"

    done = subprocess.run(
        [sys.executable, "-c", program, site.url, f"{site.url}/gone"],
        cwd=tmp_path,
        env=webmine.environment,
        capture_output=True,
        text=True,
        timeout=300,
    )

    answers = {answer.pop("status"): answer for answer in map(json.loads, done.stdout.splitlines())}
    both = {"header": "supreme", "package": str(egg / "webmine")}
    assert answers == {
        203: {**both, "title": "Changed", "text": prose(1), "screenshot": "PNG"},
        404: {**both, "title": "App", "text": None, "screenshot": ""},
    }, done.stderr


def test_a_render_request_keeps_its_options_when_it_is_copied():
    options = {"wait_time": 3, "wait_until": title_is("a"), "screenshot": True, "script": "1", "scrolls": 2}

    copy = RenderRequest("http://localhost/a", **options).replace(url="http://localhost/b")

    assert {name: getattr(copy, name) for name in options} == options
