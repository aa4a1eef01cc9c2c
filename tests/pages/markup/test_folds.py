"""Accordions, tabs and streamed parts, as the usual frameworks write them."""

import pytest

from tests.pages.sample_pages import BODY, PARAGRAPHS, plain_page, styled_page
from webmine.pages.html import read_html

either_page = pytest.mark.parametrize("page", [plain_page, styled_page])
FOLDS = [
    ("Can I swim there?", "Swimming is safe only at slack water, which lasts for about twenty minutes."),
    ("What should I wear?", "Boots with a soft sole grip best, because the weed on the rocks is slippery."),
    ("Parking", "There are thirty places behind the lifeboat station."),
]
LINES = [line for fold in FOLDS for line in fold]
ACCORDIONS = {
    "details": "<details><summary>{q}</summary><p>{a}</p></details>",
    "aria": "<div><button aria-expanded=false aria-controls=a{n}>{q}</button>"
    "<div id=a{n} hidden>{a}</div></div>",
    "until found": "<h3><button aria-expanded=false>{q}</button></h3><div hidden=until-found>"
    "<p>{a}</p></div>",
    "bootstrap 5": "<div class=accordion-item><h2 class=accordion-header><button class='accordion-button' "
    "data-bs-toggle=collapse data-bs-target=#c{n}>{q}</button></h2><div id=c{n} class='accordion-collapse "
    "collapse'><div class=accordion-body>{a}</div></div></div>",
    "bootstrap 4": "<div class=card><div class=card-header><a class='btn btn-link' data-toggle=collapse "
    "href=#c{n}>{q}</a></div><div id=c{n} class=collapse><div class=card-body>{a}</div></div></div>",
    "role": "<div role=button aria-expanded=false><span>{q}</span></div>"
    "<div style='visibility:hidden'>{a}</div>",
    "class": "<button class=accordion>{q}</button><div class=panel><p>{a}</p></div>",
    "bare button": "<div><button>{q}</button><div style='display:none'><p>{a}</p></div></div>",
    "terms": "<dl><dt>{q}</dt><dd style='display: none'>{a}</dd></dl>",
    "jquery": "<div class=faq-question>{q}</div><div class=faq-answer style='display:none'>{a}</div>",
    "checkbox": "<input type=checkbox id=t{n}><label class=toggle for=t{n}>{q}</label>"
    "<div class=body>{a}</div>",
}
TABS = {
    "aria": (
        "<button role=tab aria-controls=p{n}>{q}</button>",
        "<div role=tabpanel id=p{n} {hidden}>{a}</div>",
    ),
    "docusaurus": ("<li role=tab class=tabs__item>{q}</li>", "<div role=tabpanel {hidden}><p>{a}</p></div>"),
    "bootstrap": (
        "<li class=nav-item><a class=nav-link data-bs-toggle=tab href=#p{n}>{q}</a></li>",
        "<div class='tab-pane fade' id=p{n}>{a}</div>",
    ),
    "mkdocs": ("<label for=t{n}>{q}</label>", "<div class=tabbed-block><p>{a}</p></div>"),
    "scripted": ("<button onclick=show({n})>{q}</button>", "<div class=city {styled}><p>{a}</p></div>"),
    "anchors": ("<li><a href=#p{n}>{q}</a></li>", "<section id=p{n} {styled}><p>{a}</p></section>"),
}


def filled(pattern):
    return "".join(
        pattern.format(n=n, q=q, a=a, hidden="hidden" * bool(n), styled="style=display:none" * bool(n))
        for n, (q, a) in enumerate(FOLDS)
    )


def lines_after_body(html):
    return read_html(html).text.partition(PARAGRAPHS[-1])[2].strip().splitlines()


@either_page
@pytest.mark.parametrize("form", ACCORDIONS)
def test_each_question_is_followed_by_its_answer(page, form):
    assert lines_after_body(page(BODY + filled(ACCORDIONS[form]))) == LINES


@either_page
@pytest.mark.parametrize("form", TABS)
def test_each_tab_is_followed_by_its_panel(page, form):
    tabs, panels = map(filled, TABS[form])
    assert lines_after_body(page(f"{BODY}<ul class='nav nav-tabs'>{tabs}</ul><div>{panels}</div>")) == LINES


@either_page
@pytest.mark.parametrize(
    "other",
    [
        "<button>Secret print</button>",
        "<div hidden><p>Secret words for search engines, which no reader is ever meant to see.</p></div>",
        "<button aria-haspopup=dialog aria-controls=d>Secret</button><div id=d hidden>Secret terms.</div>",
        "<button data-bs-toggle=modal data-bs-target=#d>Secret</button><div id=d hidden>Secret terms.</div>",
        "<button aria-expanded=false>Secret menu</button><ul hidden><li><a href=/a>Secret page</a></ul>",
        "<button>Secret: was this of help?</button>",
    ],
)
def test_other_buttons_and_hidden_text_stay_out(page, other):
    assert lines_after_body(page(BODY + filled(ACCORDIONS["aria"]) + other)) == LINES


@either_page
def test_a_button_that_only_shows_more_is_no_text(page):
    more = f"<button aria-expanded=false aria-controls=m>Read more</button><p id=m hidden>{LINES[1]}</p>"
    assert lines_after_body(page(BODY + more)) == [LINES[1]]


WAITING = "<!--$?--><template id='B:0'></template><p>Loading…</p><!--/$-->"
FIRST, REST = BODY[: BODY.index("</p>") + 4], BODY[BODY.index("</p>") + 4 :]


@either_page
@pytest.mark.parametrize(
    ("place", "part"),
    [
        (WAITING, f"<div hidden id='S:0'>{BODY}</div>"),
        (WAITING, f"<div hidden id='S:7'>{BODY}</div><script>$RC('B:0','S:7')</script>"),
        (WAITING.replace("<p>", "<!--$--><p>Wait</p><!--/$--><p>"), f"<div hidden id='S:0'>{BODY}</div>"),
        (
            WAITING,
            f"<div hidden id=S:0>{FIRST}{WAITING.replace(':0', ':1')}</div><div hidden id=S:1>{REST}</div>",
        ),
        (f"<template id=P:1></template>{REST}", f"<div hidden id=S:1>{FIRST}</div>"),
        ("<template id=pl-3></template>Loading…<!--pl-3-->", f"<template id=3>{BODY}</template>"),
        (WAITING.replace("B:", "H:"), f"<template data-hono-target=H:0>{BODY}</template>"),
        (f"<x-y><template shadowrootmode=open>{FIRST}<slot>Empty</slot></template>{REST}</x-y>", ""),
    ],
    ids=["react", "renamed", "fallbacks", "nested", "segment", "solid", "hono", "shadow root"],
)
def test_a_streamed_part_is_read_in_its_place(page, place, part):
    document = read_html(page(place) + part)
    assert document.text.removeprefix("Tide pools\n").splitlines() == PARAGRAPHS
    assert not document.is_script_shell


def test_a_part_that_holds_its_own_place_stays_where_it_is():
    assert read_html(f"<p>Wet.</p><div hidden id=S:0>{WAITING}</div>").text == "Wet."
