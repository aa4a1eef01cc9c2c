from tests.pdfs import make_pdf
from tests.servers import Reply, page
from tests.spiders.helpers import article, prose


def framing(source):
    return f"<title>Registry</title><h1>Cause list</h1><iframe src='{source}'></iframe>"


def test_a_page_gets_the_text_of_its_frames_or_says_why_not(webmine, serve):
    elsewhere = serve({"/": article(0)})
    french = f"<p>Le café. {prose(1)} <a href=next>Next</a></p>".encode("cp1252")
    pages = {
        "/inline": framing("in/french"),
        "/nested": framing("/in/middle"),
        "/set": "<title>Old</title><frameset><frame src=/in/menu><frame src=/in/text></frameset>",
        "/pdf": framing("/in/order.pdf"),
        "/itself": framing("/itself"),
        "/forbidden": framing("/secret"),
        "/noindex": framing("/in/noindex"),
        "/foreign": f"<iframe src='{elsewhere.url}/'></iframe>",
        "/failing": framing("/in/failing"),
    }
    frames = {
        "/in/french": Reply(french, content_type="text/html; charset=windows-1252"),
        "/in/middle": "<iframe src=deep></iframe>",
        "/in/deep": article(2),
        "/in/menu": "<nav><a href=/inline>Lists</a></nav>",
        "/in/text": article(3),
        "/in/order.pdf": Reply(make_pdf(["The appeal is allowed."]), content_type="application/pdf"),
        "/in/noindex": article(4, head='<meta name="robots" content="noindex">'),
        "/in/failing": Reply(status=500),
        "/in/next": article(5),
        "/secret": article(6),
        "/robots.txt": "User-agent: *\nDisallow: /secret",
    }
    site = serve({"/": page("Start", prose(7), list(pages)), **pages, **frames})

    webmine.crawl("site", {"RETRY_TIMES": 0}, url=site.url, cluster="no")

    texts = {row["url"].removeprefix(site.url): row["text"] for row in webmine.export("pages")}
    fetches = {row["url"].removeprefix(site.url): row for row in webmine.export("fetches")}
    assert texts["/inline"].startswith(f"Cause list\nLe café. {prose(1)}")
    assert prose(2) in texts["/nested"]
    assert prose(3) in texts["/set"]
    assert texts["/pdf"] == "The appeal is allowed."
    assert prose(5) in texts["/in/next"]
    assert fetches["/forbidden"]["detail"].startswith(f"its frame {site.url}/secret was not read (robots)")
    assert "(noindex)" in fetches["/noindex"]["detail"]
    assert fetches["/foreign"]["detail"].endswith("(off site)")
    outcomes = [fetches[path]["outcome"] for path in ("/foreign", "/failing")]
    assert outcomes == ["no text", "HTTP 500"]
    assert "/secret" not in site.fetched()
    assert elsewhere.log == []
