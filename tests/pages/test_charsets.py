import pytest

from webmine.pages.reading import decode


@pytest.mark.parametrize(
    ("body", "content_type", "ending"),
    [
        (b"\xc1", 'text/html; charset="koi8-r"', "\u0430"),
        (b"\xe0", "text/html; charset=iso-8859-8-i", "\u05d0"),
        (b'<meta charset="utf-16">caf\xc3\xa9', "text/html", "café"),
        (b'<!-- <meta charset="koi8-r"> --><meta charset="utf-8">caf\xc3\xa9', "text/html", "café"),
        (b"plain", "text/html; charset=base64", "plain"),
    ],
)
def test_a_charset_means_what_it_means_to_a_browser(body, content_type, ending):
    """w3lib before 2.6 gets some of these wrong."""
    assert decode(body, content_type).endswith(ending)
