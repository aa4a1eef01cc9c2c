"""The peer of small_crawl.py: it follows links and keeps titles, with Scrapy's default settings."""

from scrapy import Spider


class BareSpider(Spider):
    name = "bare"

    def __init__(self, url):
        super().__init__(start_urls=[url])

    def parse(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}
        yield from response.follow_all(css="a")
