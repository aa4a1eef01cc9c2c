from datetime import date

import pytest

from tests.pages.sample_pages import BODY
from webmine.pages.html import read_html

CHANGED, FIRST = "<time datetime=2023-08-09>then</time>", "<time datetime=2018-02-20>at first</time>"


@pytest.mark.parametrize(
    "line",
    [
        f"<time itemprop=dateModified datetime=2023-08-09>9 August 2023</time> {FIRST}",
        f"<time class=updated datetime=2023-08-09></time>{FIRST}",
        f"<span itemprop=dateModified>{CHANGED}</span> {FIRST}",
        f"Last updated: {CHANGED} · Published {FIRST}",
        f"<dl><dt>Modified</dt><dd>{CHANGED}</dd><dt>Written</dt><dd>{FIRST}</dd></dl>",
        "<dl><dt>Revised</dt><dd>9 August 2023</dd><dt>Written</dt><dd>20 February 2018</dd></dl>",
        "Updated on August 9, 2023 | Published on February 20, 2018",
        "Aktualisiert am 09.08.2023, erschienen am 20.02.2018",
        "<span class=date-modified>2023-08-09</span> <span>2018-02-20</span>",
        "20 February 2018 (updated 9 August 2023)",
        "<time class='published updated' datetime=2018-02-20>then</time>",
    ],
)
def test_the_day_of_a_change_is_not_the_day_of_publication(line):
    assert read_html(f"<h1>Pools</h1><div>{line}</div>{BODY}").published == date(2018, 2, 20)


@pytest.mark.parametrize("example", ["<pre>SELECT '2018-02-20';</pre>", "<p><code>2018-02-20</code></p>"])
def test_a_date_in_an_example_of_code_does_not_date_the_page(example):
    assert read_html(f"<h1>Pools</h1>{example}{BODY}").published is None


def test_the_day_of_a_change_serves_where_there_is_no_other():
    changed = f"<h1>Pools</h1><p class=date>Updated 9 August 2023</p>{BODY}"
    assert read_html(changed).published == date(2023, 8, 9)
    assert read_html(f"<meta name=date content=2018-02-20>{changed}").published == date(2018, 2, 20)


POSTS = [
    "<div class=post><dl class=postprofile><dt>{name}<dd><b>{label}</b> {joined}</dl>"
    "<p class=author>{name} » {posted}</p>{text}</div>",
    "<article class=message><div><h4>{name}</h4><dl><dt>{label}<dd>{joined}</dl></div>"
    "<header>{posted}</header>{text}</article>",
    "<table><tr><td>{name}<br>{label} {joined}<br>Posts: 12<td><div>{posted}</div>{text}</table>",
]


@pytest.mark.parametrize("post", POSTS)
@pytest.mark.parametrize(
    ("label", "joined", "posted"),
    [
        ("Joined:", "Mon Mar 07, 2011 9:14 pm", "Tue Feb {}, 2018 8:12 am"),
        (
            "Member since",
            "<time datetime=2011-03-07>2011</time>",
            "<time datetime=2018-02-{}T08:12>then</time>",
        ),
        ("Join Date:", "03-17-2011", "02-{}-2018, 08:12 AM"),
        ("Registriert:", "07.03.2011", "{}.02.2018, 08:12"),
        ("Inscrit le :", "7 mars 2011", "{} févr. 2018, 08:12"),
        ("Registrado:", "07 Mar 2011", "{} de febrero de 2018, 08:12"),
        ("Зарегистрирован:", "07 мар 2011", "{} фев 2018, 08:12"),
        ("注册时间", "2011-3-7", "发表于 2018-2-{} 08:12"),
        ("Liittynyt:", "7.3.2011", "{}.2.2018 08:12"),
    ],
)
def test_a_thread_has_the_day_of_its_first_post(post, label, joined, posted):
    text = "<p>The pump stops whenever the tide is out, and I cannot see why. Has anybody met this?</p>"
    posts = (
        post.format(name=name, label=label, joined=joined, posted=posted.format(day), text=text)
        for day, name in enumerate(["limpet", "whelk", "limpet"], 20)
    )
    assert read_html(f"<h1>Joining pipes</h1>{''.join(posts)}").published == date(2018, 2, 20)
