"""Pipelines such as users write."""

from dataclasses import replace
from datetime import date

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem


class Edit:
    """Does to each page what the last part of its address says."""

    def process_item(self, item):
        page = ItemAdapter(item)
        assert page["text"], "only pages that were read come here"
        page["fields"]["seen"] = date(2024, 1, 31)
        match page["url"].rpartition("/")[2]:
            case "text":
                page["text"] = "Zebras graze. Zebras rest."
            case "details":
                page["title"], page["published"] = "Okapi", "3 March 2020"
                page["url"] = "http://elsewhere.example/moved"
            case "copy":
                return {**page.asdict(), "text": "A copy came back."}
            case "replace":
                return replace(item, text="Another came back.")
            case "drop":
                raise DropItem("not wanted")
            case "empty":
                page["text"] = ""
            case "crash":
                raise KeyError("oops")
            case "forget":
                return None
        return item


class Shout:
    """A replacement for cleaning."""

    def process_item(self, item):
        ItemAdapter(item)["text"] = item.html.upper()
        return item


class Early:
    """It comes before cleaning, and so gets what the spider yields."""

    def process_item(self, item):
        if item["url"].endswith("/drop"):
            raise DropItem("too soon")
        return item
