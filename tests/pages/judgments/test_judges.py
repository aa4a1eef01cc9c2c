import random

import pytest

from webmine.pages.judgments.judges import merge_benches

JUDGES = {
    "K. Ramaswamy": ["K. RAMASWAMY", "RAMASWAMY, K.", "K.RAMASWAMY", "K RAMASWAMY"],
    "V. Ramaswami": ["V. RAMASWAMI", "RAMASWAMI, V."],
    "B.P. Jeevan Reddy": ["B.P. JEEVAN REDDY", "JEEVAN REDDY, B.P."],
    "Sujata V. Manohar": ["MRS. SUJATA V. MANOHAR", "MANOHAR SUJATA V.", "SUJATA V.MANOHAR"],
    "S.B. Majmudar": ["S.B. MAJMUDAR", "MAJMUDAR S.B.", "S.B. MAJUMDAR"],
    "J.S. Verma": ["J.S. VERMA", "VERMA, JAGDISH SARAN"],
    "S.C. Sen": ["S.C. SEN"],
    "A.P. Sen": ["SEN, A.P."],
    "N.P. Singh": ["SINGH N.P."],
    "B.P. Singh": ["B.P. SINGH"],
}


@pytest.mark.parametrize("seed", range(5))
def test_each_judge_has_one_name_in_any_order(seed):
    pairs = [(printed, judge) for judge, spellings in JUDGES.items() for printed in spellings]
    random.Random(seed).shuffle(pairs)
    assert merge_benches([([printed], 1995) for printed, _ in pairs]) == [[judge] for _, judge in pairs]


def test_initials_that_fit_two_judges_are_merged_with_neither():
    names = ["Arun Kumar", "Ashok Kumar", "A. Kumar"]
    assert merge_benches([([name], 2000) for name in names]) == [[name] for name in names]


def test_like_names_of_different_generations_stay_apart():
    merged = merge_benches([(["DAS, SUDHI RANJAN"], 1955), (["S.R. DAS"], 2015)])
    assert merged == [["Sudhi Ranjan Das"], ["S.R. Das"]]
