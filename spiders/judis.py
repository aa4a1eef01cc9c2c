"""The judgments of the Supreme Court of India."""

from typing import Annotated

from pydantic import PlainValidator

from webmine.crawling.archives.template import IterateArguments, url_template
from webmine.pages.sources import ReadingOptions

from . import iterate

ARCHIVE = "https://api.sci.gov.in/jonew/judis/{n}.pdf"


class JudisArguments(IterateArguments):
    url: Annotated[str, PlainValidator(url_template)] = ARCHIVE


class JudisSpider(iterate.IterateSpider):
    name = "judis"
    arguments_class = JudisArguments
    usual_last = 2000
    usual_reading = ReadingOptions(judgments=True)

    def configure(self) -> None:
        super().configure()
        self.run.prints_topics = True
