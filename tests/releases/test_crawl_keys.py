"""A crawl whose key changes starts again and loses its history. These keys are those of release 1.0."""

import pytest
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from sqlalchemy import select

from webmine.store.schema import crawls

PROFILE = 'like = ["volcano", "lava flow"]\nunlike = ["casino"]\n'
SITE = {"url": "http://127.0.0.1:9/"}
ARCHIVE = {"url": "http://127.0.0.1:9/{n}"}
SEARCH = {"keyword": "Lava flows", "engine_url": "http://127.0.0.1:9/"}
RELEASED = [
    ("site", SITE, "00c92ec9811e81c54006baef732d1979"),
    ("site", SITE | {"depth": "2", "allow": "/a/"}, "8a48e167a9207c2757e780e9e3d267e1"),
    ("site", SITE | {"profile": "profile.toml"}, "16ef589fd794899bb45432aeb2630544"),
    ("iterate", ARCHIVE, "46ce21c768b34160efb43e8fc798be7a"),
    ("iterate", ARCHIVE | {"css": "div.text"}, "c096657d4889815f791711cc9f0035d6"),
    ("iterate", ARCHIVE | {"xpath": "//p", "profile": "profile.toml"}, "f232019c234bd911aa862b487022e50a"),
    ("judis", {}, "dca07d0f5de5cef28e1f12e932d4bad9"),
    ("judis", ARCHIVE | {"css": "pre"}, "d64cdda20fa99e9098fb43c21e331872"),
    ("search", SEARCH, "b6a4169a86eb37c2d6cdd5ff027bf4f8"),
    ("search", SEARCH | {"results": "5", "profile": "profile.toml"}, "19887826c16548b841405bfdb7e6035c"),
    ("focused", SITE | SEARCH, "7e979c6d55fb015ccc7ea88a99d1a57e"),
    (
        "focused",
        {"examples": "http://127.0.0.1:9/a", "profile": "profile.toml"},
        "aa6c6a42da28df76e151e0adf7d27447",
    ),
]


@pytest.fixture
def key_of(store, tmp_path, monkeypatch):
    """Sets a spider up, which fetches nothing, and gives the key of its crawl."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "profile.toml").write_text(PROFILE)
    settings = Settings({"WEBMINE_DIR": str(store.directory)}, "cmdline")
    settings.setmodule("webmine.settings")

    def key_of(name, arguments):
        spider_class = SpiderLoader(settings).load(name)
        session = spider_class.from_crawler(Crawler(spider_class, settings), **arguments).run
        session.end()
        with store.read() as connection:
            return connection.scalar(select(crawls.c.key).where(crawls.c.id == session.crawl.id))

    return key_of


@pytest.mark.parametrize(("spider", "arguments", "key"), RELEASED)
def test_a_released_crawl_keeps_its_key(key_of, spider, arguments, key):
    assert key_of(spider, arguments) == key


def test_a_new_option_enters_the_key_only_when_it_changes_the_reading(key_of):
    assert key_of("site", SITE | {"keep": "main"}) == RELEASED[0][2]
    others = [key_of("site", SITE | given) for given in ({"keep": "all"}, {"css": "p"}, {"xpath": "//p"})]
    assert len({RELEASED[0][2], *others}) == 4
