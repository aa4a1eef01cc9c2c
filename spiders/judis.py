"""The judgments of the Supreme Court of India."""

from dataclasses import replace
from typing import Annotated

from pydantic import PlainValidator

from webmine.crawling.archives.template import IterateArguments, url_template
from webmine.pages.judgments.india import ARCHIVE

from . import iterate


class JudisArguments(IterateArguments):
    url: Annotated[str, PlainValidator(url_template)] = ARCHIVE


class JudisSpider(iterate.IterateSpider):
    name = "judis"
    arguments_class = JudisArguments
    usual_last = 2000
    prints_topics = True

    def configure(self) -> None:
        super().configure()
        self.reading_options = replace(self.reading_options, judgments=True)
