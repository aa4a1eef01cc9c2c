"""A program written against a release keeps working: the interface only grows."""

import runpy
from pathlib import Path

from tests.releases.interface import interface_facts

RELEASED = set(Path(__file__).with_name("interface.txt").read_text().splitlines())


def test_released_commands_flags_routes_names_and_columns_all_remain():
    facts = interface_facts()
    assert sorted(RELEASED - facts) == []
    for fact in facts - RELEASED:
        if fact.startswith("api ") and " takes " in fact and " at " not in fact:
            function, _, parameter = fact.partition(" takes ")
            assert function not in RELEASED or f"{function} does without {parameter}" in facts


def test_a_program_of_the_first_release_runs_unchanged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(Path(__file__).with_name("first_program.py"))["found"].total == 6
