"""Scrapy's other commands, in a clone."""

import json

from tests.spiders.helpers import article, prose, stored

ANALYSIS = "webmine.pipelines.analysis.ClosingAnalysisPipeline"


def test_shell_and_parse_fetch_a_typed_address_and_store_nothing(webmine, serve):
    site = serve({"/": article(1)})
    quick = ("-s", "DOWNLOAD_DELAY=0", "--nolog")

    shell = webmine.scrapy("shell", site.url, "-c", "response.css('title::text').get()", *quick)
    parse = webmine.scrapy("parse", site.url, "--nocolour", *quick)

    assert shell.stdout.strip() == "Article 1"
    assert "'title': 'Article 1'" in parse.stdout and prose(1).split()[1] in parse.stdout
    assert all(asked.headers["User-Agent"].startswith("webmine/") for asked in site.log)
    assert not webmine.directory.exists()


def test_a_generated_spider_stores_its_page(webmine, serve, store, tmp_path):
    site = serve({"/": article(1)})
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "__init__.py").touch()
    webmine.environment["PYTHONPATH"] = str(tmp_path)

    webmine.scrapy("genspider", "notices", f"{site.url}/", "-s", "NEWSPIDER_MODULE=mine")
    webmine.crawl("notices", {"SPIDER_MODULES": "mine"}, cluster="no")

    assert stored(store, site)["/"].text == prose(1)


def test_parse_stores_only_with_pipelines(webmine, serve, store):
    site = serve({"/": article(1)})
    parse = ("parse", f"{site.url}/", "-s", "DOWNLOAD_DELAY=0", "--nolog")

    webmine.scrapy(*parse)
    assert not stored(store, site)

    webmine.scrapy(*parse, "--pipelines", "-s", f"ITEM_PIPELINES={json.dumps({ANALYSIS: None})}")
    assert stored(store, site)["/"].text == prose(1)
