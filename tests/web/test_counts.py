"""Every count and chart point opens a list of just that many, on SQLite and on PostgreSQL."""

import json
import re
from datetime import date
from urllib.parse import urlencode, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.features.categories.subjects import C, name_of, text
from tests.stored import add_pages
from tests.web.visiting import client_for, post, texts
from webmine.features.categories import Recipe, cluster_collection, delete_category
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.sets import list_sets, save_set
from webmine.pages.document import Document
from webmine.store.database import Collection
from webmine.store.duplicates import mark_duplicates

pytestmark = pytest.mark.slow
TERMS = 'lorry, "eclipse, total", NEAR(goal penalty, 3)'
SCREENS = [
    *(f"/{screen}?taxonomy={name}" for screen in ("categories", "classify") for name in ("topics", "parts")),
    "/categories?taxonomy=late",
    "/categories/1?taxonomy=parts",
    "/trends?period=year",
    "/trends?period=decade&taxonomy=late",
    "/trends?period=year&spiking=1",
    *(
        f"/trends?period=decade&{urlencode({'terms': TERMS, 'taxonomy': name})}"
        for name in ("topics", "late")
    ),
    *(f"/correlations?against={name}" for name in ("site", "year", "judges", "desk", "taxonomy:parts")),
    "/correlations?taxonomy=parts",
    "/cases",
    "/sets",
    "/",
]
A_COUNT = re.compile(r"(?:All )?(\d[\d,]*)(?:$|,| (?:new |or |changed )*(?:page|passage))")
IN_WORDS = re.compile(r"\b[1-9][\d,]* (?:new |or |changed )*(?:page|passage)")
COUNT_COLUMNS = ("Pages", "Judgments", "Cited by")


def page(subject, number, published, extra=""):
    paragraphs = [text(subject, number, 30), text(subject if number % 4 else "music", -number - 1, 26)]
    fields = {"desk": {"law": "Law", "sport": "Sport law"}.get(subject, "LAW" if number % 5 else "Other")}
    if subject == "space":
        fields["judges"] = ["k. iyer"]  # without a bench it is no judgment
    if subject == "law":
        bench = ["B. Rao", "B. RAO", "Rao"] if number % 2 else ["K. Iyer"]
        fields |= {"bench": bench, "judges": bench, "citations": [f"1973 AIR {number + 1}"]}
        extra += f" See AIR 1973 SC {number % 2 + 1}, and AIR 1950 SC 27." if number > 1 else ""
    return Document("\n\n".join(paragraphs) + extra, f"{subject} {number}", published, fields=fields)


def fill(store):
    """Whatever has made a count differ from its list: copies, subdomains, synonyms, names within names."""
    pages = {}
    for number in range(18):
        for subject, host in (("law", "law.test"), ("sport", "sport.law.test"), ("food", "food.test")):
            vehicle = (" lorry", " truck", "")[number % 3]
            pages[f"https://{host}/{number}"] = page(
                subject, number, date(2001 + number % 3, 12, 31), vehicle
            )
    for number in range(16):
        pages[f"https://law.test/space-{number}"] = page("space", number, date(2002, 1, 1), " eclipse total")
    for number, published in enumerate((None, date(1901, 1, 1), date(2150, 1, 1)), 20):
        pages[f"https://law.test/{number}"] = page("law", number, published)
    pages["https://food.test/eclipse"] = page("food", 30, date(2002, 5, 5), "\n\nAn ECLIPSE, total.")
    pages |= {f"{url}?copy": pages[url] for url in ("https://law.test/space-1", "https://law.test/3")}
    add_pages(store, C, pages)
    mark_duplicates(Collection(store, C), near=False)
    save_set(Collection(store, C), "late", Criteria(since="2002"))
    cluster_collection(Collection(store, C), Recipe(k=4, synonyms={"truck": "lorry"}))
    cluster_collection(Collection(store, C), Recipe(k=3, by="paragraph"), taxonomy="parts")
    cluster_collection(Collection(store, C), Recipe(k=2, set_name="late"))
    delete_category(Collection(store, C), name_of(store, "food.test"))
    delete_category(Collection(store, C), 3, taxonomy="parts")
    changed = {"https://law.test/5": page("law", 55, date(2003, 1, 1))}
    add_pages(
        store, C, changed | {"https://law.test/new": page("space", 99, date(2002, 3, 3), " lorry eclipse")}
    )


def counts_on(html):
    """Yield each count with the address that it opens; that is None where it opens nothing."""
    main = LexborHTMLParser(html).css_first("main")
    for figure in main.css(".chart.short script, .chart:not(.tall) script"):
        for trace in json.loads(figure.text())["data"]:
            yield from ((y, link) for y, link in zip(trace["y"], trace["customdata"], strict=True) if y)
    for table in main.css("table"):
        places = [n for n, heading in enumerate(table.css("thead th"), 1) if heading.text() in COUNT_COLUMNS]
        for cell in (cell for place in places for cell in table.css(f"tbody tr > :nth-child({place})")):
            if not cell.css("a") and cell.text() != "0":
                yield cell.text(), None
    for link in main.css("a[href]"):
        if count := A_COUNT.match(link.text(strip=True)):
            yield int(count[1].replace(",", "")), link.attrs["href"]
    main.strip_tags(["a", "script", "button", "details"])
    for own in main.css("#total"):
        own.decompose()
    yield from ((words, None) for words in IN_WORDS.findall(main.text()))


def listed(client, address):
    """Return the number of entries that the address lists, over all its pages."""
    address, _, anchor = address.partition("#")
    html = client.get(address).text
    if anchor:
        return len(texts(html, f"#{anchor} .entry"))
    [total] = texts(html, "#total") or pytest.fail(f"{address}: {texts(html, '.notice')}")
    full_pages, rest = divmod(int(total.split()[0]) - 1, 20)
    last = client.get(f"{address}&page={full_pages + 1}").text if full_pages else html
    assert len(texts(last, "main > form .entry")) == rest + 1 and not texts(last, "[rel=next]"), address
    return 20 * full_pages + rest + 1


def test_every_count_opens_exactly_what_it_counts(any_store):
    fill(any_store)
    client = client_for(any_store)
    screens = {address: client.get(address).text for address in SCREENS}
    counts = {address: set(counts_on(html)) for address, html in screens.items()}

    assert [address for address, found in counts.items() if not found] == []
    assert {(at, count) for at, found in counts.items() for count, link in found if link is None} == set()
    for count, link in set().union(*counts.values()):
        assert listed(client, link) == count, link
    links = " ".join(link for found in counts.values() for _, link in found)
    assert {urlsplit(link).path for link in links.split()} > {"/categories/aside", "/page", "/explore"}
    assert all(kind in links for kind in ("cites=", "copies", "undated", "waiting", "new"))

    assert texts(screens["/trends?period=year"], ".spike a") == ["16 pages"]
    assert "18 pages" in texts(screens["/trends?period=year&spiking=1"], ".spike a")
    [terms, _] = (html for address, html in screens.items() if "terms=" in address)
    assert texts(terms, ".series h3") == ["lorry", '"eclipse, total"', "NEAR(goal penalty, 3)"]
    assert texts(terms, ".series .row a")[:2] == ["37 pages", "17 pages"]  # the page that is not filed too


def test_the_filters_of_a_count_are_shown_kept_and_saved(store):
    add_pages(store, C, {f"https://{host}/": f"On {host}." for host in ("a.test", "www2.a.test", "b.test")})
    client = client_for(store)
    address = "?is:site=A.test&only:originals=1"

    html = client.get(f"/explore{address}").text
    assert texts(html, "[role=search] #narrowings label") == ["Without copies", "Site: exactly “A.test”"]
    post(client, LexborHTMLParser(html).css_first("[action^='/sets/save']").attrs["action"], name="a")
    assert list_sets(Collection(store, C)) == [("a", 1, "site: A.test, only: originals")]
    assert "site is “c.test” leaves none" in texts(client.get("/explore?is:site=c.test").text, "#no-match")[0]
    assert "Choose from: originals" in client.get("/explore?only:odd=1").text
