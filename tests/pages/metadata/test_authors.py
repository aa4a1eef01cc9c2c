import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pages.sample_pages import BODY
from webmine.pages.html import read_html
from webmine.pages.metadata.names import names_in

URL = "http://shoreline.example/guides/pools"
ONE, TWO = "Maren Okafor", "Maren Okafor; Piet de Jong"
SHORT = "<p>Crabs hide under the weed until the tide comes back.</p>"


def author(top="", *, head="", end="", body=BODY):
    html = f"<title>Pools</title>{head}<article><h1>Pools</h1>{top}{body}</article>{end}"
    return read_html(html, URL).fields.get("author")


def linked(**item):
    return f"<script type=application/ld+json>{json.dumps({'@type': 'NewsArticle', **item})}</script>"


@pytest.mark.parametrize("body", [BODY, SHORT])
@pytest.mark.parametrize(
    ("byline", "names"),
    [
        (f"<p class=byline>By {ONE}</p>", ONE),
        (f"<p>by {ONE} on 3 May 2021</p>", ONE),
        (f"<div>3 May 2021 | By <a href=/m>{ONE}</a> | 4 min read</div>", ONE),
        (f"<p class=meta>Posted on May 3, 2021 by <a href=/author/m>{ONE}</a> in <a href=/s>Shore</a>", ONE),
        (f"<p>By {ONE}, Science Correspondent</p>", ONE),
        (f"<p>Words by {ONE}. Photos by Ann Lens</p>", ONE),
        (f"<div class=post-author><span>{ONE}</span> <span>3 May 2021</span></div>", ONE),
        (f"<dl><dt>Author</dt><dd>{ONE}</dd></dl>", ONE),
        (f"<span itemprop=author itemscope><span itemprop=name>{ONE}</span></span>", ONE),
        (f"<p>By {ONE} and Piet de Jong</p>", TWO),
        (f"<p class=byline>By <a href=/m>{ONE}</a>, PhD, &amp; <a href=/p>Piet de Jong</a></p>", TWO),
        (f"<p>Von {ONE} und Piet de Jong</p>", TWO),
        ("<p>Par Éloïse d'Aubigné</p>", "Éloïse d'Aubigné"),
        ("<p>Por María de la Cruz</p>", "María de la Cruz"),
        ("<p>Автор: Анна Петрова</p>", "Анна Петрова"),
        ("<p>作者：王小明</p>", "王小明"),
        ("<p>By J. R. Read</p>", "J. R. Read"),
    ],
)
def test_a_byline_alone(byline, names, body):
    assert author(byline, body=body) == names


@pytest.mark.parametrize(
    ("head", "names"),
    [
        (f"<meta name=Author content='{ONE}'>", ONE),
        (f"<meta name=author content='{ONE}, Piet de Jong'>", TWO),
        (f"<meta name=DC.creator content='{ONE}'><meta name=DC.creator content='Piet de Jong'>", TWO),
        ("<meta name=citation_author content='de Jong, Piet'>", "de Jong, Piet"),
        (f"<meta name=byl content='By {ONE}'>", ONE),
        (linked(author=[{"name": ONE}, {"name": "Piet de Jong"}]), TWO),
        (linked(author=ONE) + "<meta name=author content=Shoreline>", ONE),
    ],
)
def test_a_tag_alone(head, names):
    assert author(head=head) == names


@pytest.mark.parametrize("body", [BODY, SHORT])
@pytest.mark.parametrize(
    "page",
    [
        {},
        {"head": "<meta property=article:author content=https://social.example/maren>"},
        {"head": "<meta name=author content=maren@shoreline.example>"},
        {"head": "<meta name=author content=admin>"},
        {"head": "<meta name=author content=Shoreline>"},
        {"head": "<meta name=author content='Rock Pool'><meta property=og:site_name content='Rock Pool'>"},
        {"head": "<meta name=author content='Coast Trust'>", "end": "<footer>© 2021 Coast Trust</footer>"},
        {"head": linked(author={"name": "Coast Watch"}, publisher={"name": "Coast Watch"})},
        {"top": "<p>By the Shoreline Team</p>"},
        {"top": "<p>By Tuesday, the pools had dried and the crabs had all gone.</p>"},
        {"top": f"<figure><img src=a.png><figcaption>Photo by {ONE}</figcaption></figure>"},
        {"top": f"<p>Reviewed <span>by</span> <a href=/m>{ONE}</a></p>"},
        {"end": f"<div id=comments><p class=comment-author>{ONE}</p><p>Lovely.</p></div>"},
        {"end": f"<h2>2 Comments</h2><p class=author>By {ONE}</p><p>Lovely.</p>"},
        {"end": f"<aside><h2>Related</h2><a href=/x>Dunes</a><p class=byline>By {ONE}</p></aside>"},
        {"end": f"<footer>Theme by {ONE}</footer>"},
    ],
)
def test_a_page_that_names_no_author_has_none(page, body):
    assert author(**page, body=body) is None


def test_the_byline_goes_before_the_account_that_posted_the_page():
    assert author(f"<p class=byline>By {ONE}</p>", head="<meta name=author content='Ann Lens'>") == ONE


WORDS = st.sampled_from(
    ["By", "Ann", "de", "Wit", "and", ",", "|", "\n", " ", "3", "admin", "a.com", "王", ":"]
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(WORDS, max_size=10).map(" ".join))
def test_names_are_parts_of_the_line_and_never_an_address(line):
    assert all(name and name in line and "a.com" not in name for name in names_in(line))
