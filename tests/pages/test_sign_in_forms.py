"""Which pages are login walls, by what an import makes of them."""

import pytest

from tests.spiders.helpers import prose
from webmine import api
from webmine.pages.reading import read_page

MENU = '<header><nav><a href="/">Home</a> <a href="/news">News</a></nav></header>'
FORM = '<form><input name="u"><input type="password"><button>{}</button></form>'
BOX = FORM.format("Sign in")
EMAIL = '<form action="{}"><label>Email <input type="email" name="e"></label><button>{}</button></form>'
BRIEF = "<h1>Ferry times</h1><p>The ferry leaves at nine and at four, and not at all on Sundays.</p>"

WALLS = {
    "password": ("Sign in", f"<main><h1>Sign in</h1><p>Members may read on.</p>{BOX}</main>"),
    "bare form": ("Harbour Trust", FORM.format("Go")),
    "two steps": ("Harbour Trust", f"<h1>Welcome back</h1>{EMAIL.format('/step', 'Next')}"),
    "two steps, not headed": ("Trust", f"<h1>Trust</h1>{EMAIL.format('/u/login', 'Next')}"),
    "single sign-on": ("Log in | Trust", '<p>Choose how.</p><a href="/go/1">Continue with Google</a>'),
    "single sign-on, not headed": ("Trust", "<h1>Intranet</h1><button>Sign in with your college</button>"),
    "only a link": ("Trust", '<main><h1>Please log in to continue</h1><a href="/in">Log in</a></main>'),
    "German": ("Anmelden", f"<h1>Anmelden</h1><p>Nur für Mitglieder.</p>{EMAIL.format('/', 'Weiter')}"),
    "Japanese": ("ログイン", f"<h1>ログイン</h1><p>会員の方はこちら。</p>{EMAIL.format('/', '次へ')}"),
    "Welsh": ("Mewngofnodi", f"<h1>Mewngofnodi</h1><p>Rhowch eich manylion isod.</p>{FORM.format('Iawn')}"),
    "with a pitch": ("Member login", f"<h1>Member login</h1><p>{prose(1, 30)}</p>{BOX}"),
}
PAGES = {
    "box in the header": ("Ferry times", f"<header><h2>Sign in</h2>{BOX}</header>{BRIEF}"),
    "box above the headline": ("Ferry times", f"<div>{BOX}</div>{BRIEF}"),
    "box beside the article": ("Ferry times", f"<article>{BRIEF}</article><div>{BOX}</div>"),
    "box for comments": ("Tides", f"<h1>Tides</h1><p>{prose(2)}</p><h2>Log in to comment</h2>{BOX}"),
    "hidden form": ("Ferry times", f'{BRIEF}<div style="display: none">{BOX}</div>'),
    "newsletter": ("Ferry times", BRIEF + EMAIL.format("/news", "Subscribe")),
    "about signing in": ("How to sign in", '<h1>How to sign in</h1><p>Ask Ann.</p><a href="/in">Sign in</a>'),
    "a manual": ("Login", f"<h1>Login</h1><p>{prose(3, 200)}</p>{BOX}"),
}


def imported(store, tmp_path, pages):
    for kind, (title, body) in pages.items():
        (tmp_path / f"{kind}.html").write_text(f"<!doctype html><title>{title}</title>{MENU}{body}")
    return api.import_paths(store, "saved", sorted(tmp_path.glob("*.html")))


def test_a_wall_is_named(store, tmp_path):
    summary = imported(store, tmp_path, WALLS)
    assert summary.pages == 0 and "login wall" in repr(summary)


def test_a_page_with_a_form_is_read(store, tmp_path):
    summary = imported(store, tmp_path, PAGES)
    assert summary.pages == len(PAGES) and "login wall" not in repr(summary)


@pytest.mark.parametrize("kind", WALLS | PAGES)
def test_each_kind(kind):
    title, body = (WALLS | PAGES)[kind]
    assert read_page(f"<!doctype html><title>{title}</title>{MENU}{body}").is_login_wall is (kind in WALLS)
