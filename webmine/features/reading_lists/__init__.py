"""Reading lists: a syllabus, its tiers and their corrections, the handout, and recommendations."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.reading_lists.corrections import remove_keywords, searched_key, set_tier
    from webmine.features.reading_lists.handout_formats import write_handout
    from webmine.features.reading_lists.keywords import clean_keyword, keyword_key, unit_title
    from webmine.features.reading_lists.local_engine import restore_page, search_collection
    from webmine.features.reading_lists.queries import (
        NewResult,
        Placing,
        arguments_of,
        by_standing,
        count_searched,
        is_in_tier,
        is_searched,
        name_topics,
        other_names,
        place_keywords,
        placings_by_url,
        save_search,
        units,
        update_result,
    )
    from webmine.features.reading_lists.recommending import recommend
    from webmine.features.reading_lists.results import (
        ReadingList,
        Result,
        describe_unsearched,
        high_pages,
        reading_lists,
        reading_time,
    )
    from webmine.features.reading_lists.syllabus.reading import Syllabus, Topic, read_syllabus
    from webmine.features.reading_lists.terminal import describe_syllabus, render_reading_lists
    from webmine.features.reading_lists.tiering import assign_tiers, reassign_tiers
    from webmine.features.reading_lists.tiers.faults import Candidate
    from webmine.features.reading_lists.tiers.impact import Tier, consensus_tiers
else:
    __getattr__ = import_on_use(__name__)
