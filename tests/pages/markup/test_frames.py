import pytest

from webmine.pages.reading import read_page

URL = "https://court.example/list/today"
PROSE = "<p>" + "The registry opens at ten and takes filings until four on every working day. " * 6 + "</p>"
MENU = "<nav><a href='/'>Home</a> <a href='/about'>About</a></nav>"


@pytest.mark.parametrize(
    ("body", "frames"),
    [
        (f"{MENU}<h1>Cause list</h1><iframe src='inner.html'></iframe>", ["list/inner.html"]),
        (f"<main><iframe src='/a'></iframe></main><div>{PROSE}</div>", ["a"]),
        ("<frameset><frame src='/menu'><frame src='/text'></frameset>", ["menu", "text"]),
        (f"<main>{PROSE}<iframe src='/a'></iframe></main>", []),
        ("<iframe src='/ads/7'></iframe><div class='advert'><iframe src='/7'></iframe></div>", []),
        ("<div id=main><iframe src='/a'></iframe></div><script src=/menu.js></script>", ["a"]),
        ("<div id=app></div><iframe src='/chat'></iframe><script src=/app.js></script>", []),
        ("<iframe src='https://www.youtube.com/embed/x'></iframe>", []),
        ("<iframe src='/count' width='1' height='1'></iframe><iframe src='/b' hidden></iframe>", []),
        ("<iframe src='about:blank'></iframe><iframe src='javascript:0'></iframe><iframe></iframe>", []),
    ],
)
def test_only_the_frames_that_are_the_content_are_named(body, frames):
    assert read_page(body, URL).frames == [f"https://court.example/{path}" for path in frames]


def test_keep_all_gives_every_visible_text_and_leaves_the_segments_alone():
    page = f"{MENU}{PROSE}<p hidden>Secret</p><footer>Closed on Sundays</footer>"
    main, whole = read_page(page, URL), read_page(page, URL, keep="all", markdown=True)
    assert whole.text == f"Home About\n{main.text}\nClosed on Sundays"
    assert whole.markdown.startswith("[Home](https://court.example/)")
    assert whole.markdown.endswith("Closed on Sundays")
    assert whole.segments == main.segments


def test_an_unknown_keep_is_refused():
    with pytest.raises(ValueError, match="'main' or 'all', not 'most'"):
        read_page("<p>Text</p>", keep="most")
