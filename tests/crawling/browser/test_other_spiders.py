"""scrapy-selenium's own request, from a spider that is not webmine's, with webmine in a zipped egg."""

import json
import subprocess
import sys
import tomllib
import zipfile

from selenium.webdriver.support.expected_conditions import title_is

from tests.commands import PROJECT
from tests.crawling.browser.sites import shell, writes
from tests.servers import Reply
from tests.spiders.helpers import prose
from webmine.crawling.browser.request import RenderRequest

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
            "package": webmine.__file__,
        }))

settings = Settings({"SPIDER_MODULES": [], "EXTENSIONS": {}, "WEBMINE_ALLOW_PRIVATE": True})
settings.setmodule("webmine.settings", "default")
process = AsyncCrawlerProcess(settings)
process.crawl(Visitor)
process.start()
"""


def zipped(egg):
    """The folders that pyproject.toml names."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["setuptools"]
    with zipfile.ZipFile(egg, "w") as archive:
        for package, name in project["package-dir"].items():
            for file in (PROJECT / name).rglob("*"):
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, f"{package.replace('.', '/')}/{file.relative_to(PROJECT / name)}")
    return egg


def test_a_selenium_request_gets_the_true_status_and_headers(chromium, serve, webmine, tmp_path):
    egg, headers = zipped(tmp_path / "webmine.egg"), {"X-Court": "supreme"}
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
    both = {"header": "supreme", "package": str(egg / "webmine" / "__init__.py")}
    assert answers == {
        203: {**both, "title": "Changed", "text": prose(1), "screenshot": "PNG"},
        404: {**both, "title": "App", "text": None, "screenshot": ""},
    }, done.stderr


def test_a_render_request_keeps_its_options_when_it_is_copied():
    options = {"wait_time": 3, "wait_until": title_is("a"), "screenshot": True, "script": "1", "scrolls": 2}

    copy = RenderRequest("http://localhost/a", **options).replace(url="http://localhost/b")

    assert {name: getattr(copy, name) for name in options} == options
