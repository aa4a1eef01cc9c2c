from urllib.parse import parse_qsl

import pytest

from webmine.crawling.archives.forms import fill_form
from webmine.crawling.archives.index_pages import read_index
from webmine.pages.markup.selection import css_or_xpath

URL = "http://a.test/list"
ROWS = '<table><tr><td><a href="d1"><b>Next of kin v. State</b></a><tr><td><a href="d2#top">2</a></table>'


def read(html, follow="td a", next_page=None):
    picked = next_page and css_or_xpath(next_page)
    return read_index(html.encode(), URL, "text/html", css_or_xpath(follow), picked, 1)


@pytest.mark.parametrize("follow", ["td a", "td", "td a::attr(href)", "//td/a", "//td/a/@href", "a"])
def test_any_way_to_pick_the_links(follow):
    page = read(ROWS + '<a rel="next" href="?p=2">More</a>', follow)
    assert [link.address for link in page.documents] == ["http://a.test/d1", "http://a.test/d2"]


@pytest.mark.parametrize(
    "pager",
    [
        '<link rel="next" href="?p=2">',
        '<a href="?p=0">Previous</a> <a href="?p=2">Next page &gt;</a>',
        '<a href="?p=2">Older posts</a>',
        '<a href="?p=2">Suivant</a>',
        '<a href="?p=2"><img alt="Next"></a>',
        '<li class="pager-next"><a href="?p=2"><i></i></a></li>',
        '<a class="next-day" href="/">Delivery</a><a href="?p=2" class="nextLink"></a>',
        '<a href="?p=9">»</a><a href="?p=2">›</a>',
        '<p>Page: <b>1</b> <a href="?p=2">2</a> <a href="?p=3">3</a></p>',
    ],
)
def test_the_next_page_is_found(pager):
    assert read(ROWS + pager).next_page.address == f"{URL}?p=2"


@pytest.mark.parametrize(
    "pager",
    ["", '<a href="#">Next</a>', '<a href="http://b.test/">Next</a>', '<a href="x">»</a><a href="y">»</a>'],
)
def test_a_last_page(pager):
    assert read(ROWS + pager).next_page is None


def test_numbered_documents_are_no_pager():
    page = read("<table><tr><td>" + " ".join(f'<a href="d{n}">{n}</a>' for n in (1, 2, 3)))
    assert (len(page.documents), page.next_page) == (3, None)


@pytest.mark.parametrize("follow", ["td a", "td a::attr(href)"])
def test_the_first_chapter_is_no_next_page_of_its_table_of_contents(follow):
    page = read('<link rel="next" href="d1"><a href="d1">Next</a>' + ROWS, follow)
    assert (len(page.documents), page.next_page) == (2, None)


def test_a_pager_inside_the_table_is_no_document():
    page = read(ROWS.replace("</table>", '<tr><td>1 <a href="?p=2">2</a> <a href="?p=3">3</a></table>'))
    assert (len(page.documents), page.next_page.address) == (2, f"{URL}?p=2")

    links = "".join(f"<a href=\"javascript:__doPostBack('g','Page${n}')\">{n}</a>" for n in (2, 3))
    page = read("<form>" + ROWS.replace("</table>", f"<tr><td>{links}</table>"))
    assert page[1:] == ((URL, "__EVENTTARGET=g&__EVENTARGUMENT=Page%242"), 0)


def test_the_user_can_name_the_next_page():
    assert read(ROWS + '<p><a href="?p=2">Vidare</a>', next_page="p a").next_page.address == f"{URL}?p=2"


def test_a_next_button_posts_its_form():
    form = '<form method=post><input type=hidden name=at value=20><input type=submit name=go value="Next">'
    assert read(ROWS + form).next_page == (URL, "at=20&go=Next")


def test_a_link_whose_address_names_the_next_page():
    assert read(ROWS + '<a href="/list/page/2/">Go to page 2</a>').next_page.address == f"{URL}/page/2/"


def test_a_next_page_that_needs_a_script_is_counted_as_left_out():
    assert read(ROWS + '<a href="javascript:go(2)">Next</a>')[1:] == (None, 1)
    assert read(ROWS + '<a href="javascript:void(0)">Next</a>')[1:] == (None, 0)


def test_links_that_cannot_be_followed_are_counted():
    page = read('<a href="javascript:show(1)">1</a><a rel="nofollow" href="d">2</a>', "a")
    assert (page.documents, page.left_out) == ([], 2)


def test_the_form_with_the_given_field_is_filled_in_its_pages_encoding():
    html = (
        b'<form action="/search"><input name=q></form><form method=post action="find">'
        b"<input type=hidden name=token value=t><input name=judge value=x>"
        b"<input type=checkbox name=all></form>"
    )
    post = fill_form(html, URL, "text/html; charset=windows-1252", [("judge", "René")])
    assert post.url == "http://a.test/find"
    assert parse_qsl(post.body, encoding="cp1252") == [("token", "t"), ("judge", "René")]
    assert fill_form(html, URL, "text/html", [("day", "1")]) is None
