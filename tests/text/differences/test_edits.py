import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.text.differences.alignment import gaps
from webmine.text.differences.edits import Edit, find_edits
from webmine.text.differences.words import pieces_of, shortened

BODY = "The museum is on the quay. It shows ships."
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
texts = st.lists(st.sampled_from(["Tea", "is", "£3.", "Go!", "of", "\n", "茶", "5 views", ","])).map(" ".join)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Updated 2 days ago", "Updated 3 days ago"),
        ("Last updated: 59 minutes ago.", "Last updated: about an hour ago."),
        ("This page was updated yesterday.", "This page was updated 2 days ago."),
        ("Updated just now", "Updated today at 10:15 AM"),
        ("Posted 6 days ago by Ada", "Posted a week ago by Ada"),
        ("Posted 6 days ago", "Posted on 3 March 2024"),
        ("Ada · 5h ago · 1.2K views", "Ada · 1d ago · 1.3K views"),
        ("Ada | yesterday", "Ada | 2 days ago"),
        ("Fares (edited 1 year, 2 months ago) are below.", "Fares (edited 1 year, 3 months ago) are below."),
        ("Ada commented 3 weeks ago", "Ada commented last month"),
        ("Updated 1 day(s) ago", "Updated 2 day(s) ago"),
        ("We read the gauge 5 minutes ago.", "We read the gauge 12 minutes ago."),
        ("Aktualisiert vor 2 Tagen", "Aktualisiert vor einer Woche"),
        ("Mis à jour il y a 2 jours", "Mis à jour il y a 3 jours"),
        ("Actualizado hace 2 días", "Actualizado hace 3 días"),
        ("更新于 2 天前", "更新于 3 天前"),
        ("Last updated on Dec 25, 2024 (08:10 UTC).", "Last updated on Dec 26, 2024 (09:11 UTC)."),
        ("Page generated 2024-03-01T10:00:00Z", "Page generated 2024-03-02T11:30:07Z"),
        ("Generated in 0.021 seconds.", "Generated in 0.034 seconds."),
        ("You are visitor number 1,041.", "You are visitor number 1,042."),
        ("Views: 17 | Session id: 9f8a7b6c5d", "Views: 18 | Session id: 0a1b2c3d4e"),
        ("Open daily. Free for all.", "Open  daily.\nFree for\nall.\u200b"),
        ("", "Updated 2 days ago"),
    ],
)
def test_noise_is_no_edit(old, new):
    assert find_edits(f"{old}\n{BODY}", f"{new}\n{BODY}") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A ticket costs £12.50.", "A ticket costs £12.90."),
        ("The hearing is on 3 March 2024.", "The hearing is on 4 March 2024."),
        ("The rules were updated on 3 March 2024.", "The rules were updated on 9 May 2024."),
        ("Deadline: 3 March 2024", "Deadline: 4 March 2024"),
        ("Doors open at 10:00", "Doors open at 10:30"),
        ("The dam was built 30 years ago.", "The dam was built 40 years ago."),
        ("Extinct 65 million years ago", "Extinct 66 million years ago"),
        ("Founded 1,200 years ago", "Founded 1,300 years ago"),
        ("The eruption began 12 days ago.", "The eruption began 21 days ago."),
        ("It had 1,200 visitors in May.", "It had 1,500 visitors in May."),
        ("It drew, in all, 400 visitors.", "It drew, in all, 500 visitors."),
        ("Reviewed", "Published"),
        ("Closed today", "Closed"),
        ("Tea £2 · updated 2 days ago", "Tea £3 · updated 3 days ago"),
        ("SHA-1: 9f8a7b6c5d4e3f2a", "SHA-1: 0a1b2c3d4e5f6a7b"),
        ("Session: 2023-2024", "Session: 2024-2025"),
        ("Dr. Rao takes 5 mg.", "Dr. Rao takes -5 mg."),
        ("The appeal is allowed.", "The appeal is not allowed."),
    ],
)
def test_a_small_true_change_is_an_edit_of_its_sentence_alone(old, new):
    found = find_edits(f"{BODY}\n{old}\nUpdated today", f"{BODY}\n{new}\nUpdated yesterday")
    assert found == [Edit(old, new, "It shows ships.")]


def test_a_sentence_put_into_a_paragraph_removes_nothing():
    longer = BODY.replace(". It", ". Entry is free. It")
    assert find_edits(BODY, longer) == [Edit("", "Entry is free.", "The museum is on the quay.")]


@pytest.mark.parametrize("line", ["Row {n} is here.", "Row {few} again."])
def test_a_very_long_text_gives_only_its_edits(line):
    old = [line.format(n=n, few=n % 7) for n in range(10_500)]
    new = [*old[:5], "First.", *old[5:10_000], *old[10_001:]]
    found = find_edits("\n".join(old), "\n".join(new))
    assert [(edit.removed, edit.added) for edit in found] == [("", "First."), (old[10_000], "")]


def test_a_shortened_edit_still_shows_the_difference():
    filler = "word " * 2000
    short = shortened(Edit(f"{filler}old {filler}", f"{filler}new {filler}"), 600)
    assert len(short.added) < 610
    assert [piece.text for piece in pieces_of(short) if piece.state != "same"] == ["old", "new"]


@quick
@given(st.text("abcd"), st.text("abce"))
def test_the_gaps_turn_one_sequence_into_the_other(old, new):
    patched = list(old)
    for left, right in reversed(list(gaps(old, new))):
        patched[left] = new[right]
    assert "".join(patched) == new


@quick
@given(texts, texts)
def test_no_edit_is_empty_and_its_pieces_give_both_sides(old, new):
    for edit in find_edits(old, new):
        pieces = pieces_of(edit)
        assert {piece.state for piece in pieces} != {"same"} and pieces
        for side, other in ((edit.removed, "added"), (edit.added, "removed")):
            joined = "".join(piece.text for piece in pieces if piece.state != other)
            assert "".join(joined.split()) == "".join(side.split())
