import pytest

from webmine.errors import InputError
from webmine.files.address_lists import read_addresses

A, B = "https://a.example/x_(1)?q=1,2", "https://www.b.example/y"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", f"\ufeffTo read\r\n\r\n {A} \r\n# later\r\n{B}\r\n{B}#top\r\n"),
        ("list.txt", f"1. First - {A}.\n2. www.b.example/y"),
        ("list.txt", f"{A}, {B}"),
        ("list.md", f"- [{A}]({A})\n- <{B}>"),
        ("list.csv", f'Title;Link;Picture\nA;"{A}";https://c.example/a.png\nB;{B};'),
        ("list.csv", f'A,"{A}"\nB,{B}'),
        (
            "bookmarks.html",
            f'<DL><DT><A HREF="{A}" ICON_URI="https://c.example/">A</A><DT><A HREF="{B}">B</A>',
        ),
    ],
)
def test_a_list_as_users_save_it(tmp_path, name, text):
    (path := tmp_path / name).write_text(text, newline="")
    assert read_addresses(path) == ([A, B], [])


def test_a_bad_row_is_named_and_the_rest_is_kept(tmp_path):
    (path := tmp_path / "list.txt").write_text(f"htp://a.example/\n{A}\nnotes.pdf\nhttp://[\n{B}")
    urls, left_out = read_addresses(path)
    assert urls == [A, B] and [note.split("line ")[1][0] for note in left_out] == ["1", "3", "4"]


def test_a_file_without_addresses(tmp_path):
    (path := tmp_path / "list.txt").write_text("volcanoes")
    with pytest.raises(InputError, match="lists no address"):
        read_addresses(path)
