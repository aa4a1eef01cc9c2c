"""Judgments: who cites whom, their judges and sections, and how they appear among results."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.cases.attribution import Attribution, attribution_of
    from webmine.features.cases.law import case_law, references
    from webmine.features.cases.linking import link_judgments
    from webmine.features.cases.queries import copy_groups, link_again
    from webmine.features.cases.results import JudgmentFacts, fold_copies, judgment_facts, named_by
    from webmine.features.cases.schema import citations
else:
    __getattr__ = import_on_use(__name__)
