import pytest

from tests.pages.sample_pages import BODY, MENU, plain_page, styled_page
from webmine.pages.error_pages import has_challenge_markup, is_bot_wall, is_soft_404
from webmine.pages.html import read_html

REQUESTS = [
    ("We use cookies to count visits and to choose the adverts that you see.", "Accept all"),
    ("Wir verwenden Cookies, um Besuche zu zählen und Werbung auszuwählen.", "Alle akzeptieren"),
    ("Nous utilisons des cookies pour compter les visites et choisir la publicité.", "Tout accepter"),
    ("Utilizamos cookies para contar las visitas y elegir los anuncios que ves.", "Aceptar y continuar"),
    ("Usiamo i cookie per contare le visite e scegliere gli annunci che vedi.", "Accetta tutto"),
    ("Мы используем файлы cookie, чтобы считать посещения и подбирать рекламу.", "Принять все"),
    ("我们使用 Cookie 来统计访问量，并为您选择广告。继续浏览之前，请先选择是否允许我们这样做。", "全部接受"),
]
ABOUT_COOKIES = (
    "<p>A cookie is a small file that a site leaves in your browser, and we all carry hundreds.</p>"
    "<p>The law of 2011 made sites ask first, which is why banners are everywhere today.</p>"
)


@pytest.mark.parametrize(("request_", "label"), REQUESTS)
@pytest.mark.parametrize(
    "form",
    [
        "<h1>Shoreline</h1><p>{}</p><form><input type=submit value='{}'></form>",
        "<div>Shoreline</div><div class=consent><p>{}</p><button>{}</button></div><footer>Imprint</footer>",
    ],
)
def test_a_page_that_only_asks_for_consent_is_a_wall(form, request_, label):
    assert read_html(form.format(request_, label)).is_consent_wall
    assert read_html(form.format(request_, label), keep="all").is_consent_wall


@pytest.mark.parametrize("name", ["cookie-banner", "x7"])
@pytest.mark.parametrize(
    "page", [plain_page(), styled_page(), plain_page(ABOUT_COOKIES), "<p>The pools are closed on Monday.</p>"]
)
def test_a_page_under_a_banner_is_no_wall(page, name):
    banner = "<div class={}><p>{}</p><button>{}</button></div>".format(name, *REQUESTS[0])
    assert not read_html(banner + page).is_consent_wall


@pytest.mark.parametrize(
    "page",
    [ABOUT_COOKIES, f"<h1>Cookie policy</h1><p>{REQUESTS[0][0]}</p>", f"{BODY}<button>Accept</button>"],
)
def test_a_page_about_cookies_is_no_wall(page):
    assert not read_html(page).is_consent_wall


@pytest.mark.parametrize(
    ("body", "is_check"),
    [
        ("<title>Just a moment...</title>", True),
        ("<p>Type the letters of the CAPTCHA", True),
        ("<p>Please verify that you are human", True),
        ("<title>Access denied</title><p>Members only", False),
        ("<script src='/recaptcha/api.js'></script><p>Back in just a moment", False),
    ],
)
def test_a_failed_answer_is_a_bot_check_only_if_it_says_so(body, is_check):
    assert has_challenge_markup(body.encode()) is is_check


def test_notices_are_recognised_among_the_menus_that_keep_all_adds():
    menus = f"<nav>{MENU * 60}</nav>"
    assert is_soft_404(read_html(f"{menus}<p>Page not found</p>", keep="all"))
    assert is_bot_wall(read_html(f"{menus}<p>Please verify that you are human</p>", keep="all"))
