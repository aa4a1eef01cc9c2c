from datetime import date

import pytest

from webmine.crawling.archives.template import IterateArguments
from webmine.errors import InputError

DAYS = {"url": "http://a.test/{date:%d-%m-%Y}", "first": "2020-01-31"}
DAY = date(2020, 1, 31).toordinal()


def parsed(given):
    return IterateArguments.parse({"collection": "c"} | given)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (DAYS | {"last": "2019-12-01"}, r"first \(2020-01-31\) is beyond last \(2019-12-01\)"),
        (DAYS | {"first": "01/02/2020"}, "written as 2024-01-31"),
        (DAYS | {"first": "2021-02-29"}, "a date that exists"),
        (DAYS | {"last": "5"}, "last is 5, but {date} needs a date"),
        (DAYS | {"url": "http://a.test/{n}"}, "{n} needs a number"),
        (DAYS | {"url": "http://a.test/{date:dd-mm-yyyy}"}, "{date:%d-%m-%Y}"),
        (DAYS | {"url": "http://a.test/{date.__class__}"}, "url must be"),
        (DAYS | {"form": "page={n}"}, "not both"),
        (DAYS | {"form": '{"day": 1}'}, "form must be"),
        (DAYS | {"follow": "a["}, "follow must be a CSS or XPath selector"),
        (DAYS | {"next_page": "a"}, "needs follow"),
        ({"url": DAYS["url"]}, "needs its first day"),
        ({"url": "http://a.test/"}, "with {n}"),
    ],
)
def test_wrong_arguments_name_their_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        parsed(given).bounds()


def test_days_end_today_and_months_are_not_cut_short_by_their_days():
    assert parsed(DAYS).bounds()[:3] == (DAY, date.today().toordinal(), 100)
    assert parsed(DAYS | {"url": "http://a.test/{date:%Y/%m}"}).bounds().max_misses is None


def test_a_forms_key_shows_its_values_but_no_password():
    template = parsed(DAYS | {"url": "http://a.test/?c=1", "form": "day={date:%d %b}&password=x"}).template
    assert template.key(DAY) == "http://a.test/?c=1&day=31+Jan&password=***"


def test_the_next_day_is_no_next_page():
    template = parsed(DAYS).template
    assert template.is_neighbour("http://a.test/03-02-2020", DAY, 1)
    assert not template.is_neighbour("http://a.test/31-01-2020?page=2", DAY, 1)
