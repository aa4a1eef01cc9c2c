import random

import pytest

from webmine.pages.judgments.disposition import ending_fields

ENDINGS = {
    "allowed": [
        "The appeal is, therefore, allowed. The writ petition stands dismissed. No costs.",
        "We accordingly allow these appeals and dismiss the appeal filed before the High Court.",
        "The appeal succeeds. The second appeal is dismissed.",
        "The appeal is allowed. We do not think it proper to remand the matter.",
        "The appeal is allowed, and the fine is remitted. Pending applications are disposed of.",
        "The conviction is set aside and the appellants are acquitted.",
        "I would dismiss the appeal.\n\nIn accordance with the opinion of the majority.\n\nAppeal allowed.",
    ],
    "partly allowed": [
        "The appeal succeeds and is allowed in part.",
        "Appeals are allowed to the aforesaid extent.",
        "The appeal of A-4 is allowed. The appeals of A-1 are dismissed.\n\nV.P.S. Appeals partly allowed",
    ],
    "dismissed": [
        "It was urged that the appeal should be allowed. We see no merit in the appeal and dismiss the same.",
        "The High Court allowed the appeal. The petition fails. He should be allowed to stay.",
        "I am dissenting. I would allow the appeal. In view of the majority, the appeal stands dismissed.",
        "The appeals suffer dismissal.",
        "We see no force in this appeal, which is accordingly dismissed.",
    ],
    "remanded": [
        "The appeal is allowed. The matter is remitted to the High Court for a fresh decision.",
        "The petitions are restored to the High Court for a fresh hearing. The appeals stand disposed of.",
        "We set aside the order and remand the case to the Tribunal. The appeal is disposed of.",
    ],
    "disposed of": ["The writ petitions stand disposed of in these terms."],
    "referred": [
        "Let the papers be placed before Hon'ble the Chief Justice for constituting a larger Bench."
    ],
    None: [
        "Civil Appeal No. 4 of 1990 is allowed. Civil Appeal No. 5 of 1990 is dismissed.",
        "C.A.No.4 is allowed, and Crl. A. No. 5 is dismissed. No costs.\n\nAppeals dismissed.",
        "The appeal was dismissed in 1990. If the appeal is allowed, the sum will be repaid. List it in May.",
        'The High Court said: "We see no merit. The appeal is dismissed." Issue notice.',
        "I regret that I cannot agree with my learned brother. I would allow the appeal.",
    ],
}


@pytest.mark.parametrize(("outcome", "text"), [(k, text) for k, texts in ENDINGS.items() for text in texts])
def test_how_it_ended(outcome, text):
    fields = ending_fields(f"The facts are few. {text}")
    assert fields.get("disposition") == outcome
    assert ("disposition_sentence" in fields, "closing_lines" in fields) == (bool(outcome), not outcome)


def test_closing_lines_end_above_the_signatures():
    text = "Some words. " * 200 + "List it in May.\n\n..........J.\n(B.C. ALPHA)\nNew Delhi"
    lines = ending_fields(text)["closing_lines"]
    assert (lines[0], lines[-15:], len(lines) < 700) == ("…", "List it in May.", True)


def test_what_is_quoted_is_in_the_text():
    generator = random.Random(2)
    words = " ".join(text for texts in ENDINGS.values() for text in texts).split()
    for _ in range(300):
        text = " ".join(generator.choices(words, k=generator.randrange(1, 40)))
        fields = ending_fields(text)
        quoted = fields.get("disposition_sentence") or fields["closing_lines"]
        assert all(word.rstrip(".") in text for word in quoted.split())


@pytest.mark.parametrize(
    ("outcome", "text"),
    [
        ("dismissed", "The appeal has no merit. It is accordingly dismissed with costs."),
        (None, "The plea of delay has no merit. It is rejected."),
        (None, "The appeal of the State is dismissed, while that of the accused is allowed."),
        ("referred", "We refer the question to a Bench of five Judges."),
        ("allowed", "APPEAL ALLOWED."),
    ],
)
def test_an_order_in_other_words(outcome, text):
    assert ending_fields(f"The facts are few. {text}").get("disposition") == outcome
