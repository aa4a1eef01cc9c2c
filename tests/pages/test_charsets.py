import pytest

from webmine.pages.reading import decode
from webmine.pages.typed_files import decode_saved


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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("café – 5 €", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("渡し船は毎朝九時に出ます。日曜日は休みです。", "shift_jis"),
        ("", "utf-8"),
    ],
)
def test_a_file_as_people_save_it(text, encoding):
    assert decode_saved(text.encode(encoding)).text == text
