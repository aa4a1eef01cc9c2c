"""Categories: clusters, a person's edits of them, classification and evaluation."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.categories.attributes import (
        TAXONOMY_PREFIX,
        attribute_values,
        page_values,
        pages_with_value,
        stream_attributes,
    )
    from webmine.features.categories.classify import classify_pages
    from webmine.features.categories.cli import TaxonomyOption
    from webmine.features.categories.closing import analyse_topics
    from webmine.features.categories.clusters.kmeans import centroids, kmeans, membership
    from webmine.features.categories.draft import open_draft
    from webmine.features.categories.edits import (
        PagePassage,
        drop_taxonomy,
        move_pages,
        move_passages,
        redo,
        rename_category,
        undo,
    )
    from webmine.features.categories.evaluation import evaluate_taxonomy
    from webmine.features.categories.queries.reading import (
        Scope,
        category_names,
        count_unfiled,
        filed_in,
        filed_under,
        find_taxonomy,
        list_taxonomies,
        load_categories,
        load_taxonomy,
        map_points,
        members,
        page_categories,
        require_head,
        require_taxonomy,
        scope_of,
        stream_scope,
        taxonomy_rows,
        typical_examples,
        unfiled,
    )
    from webmine.features.categories.queries.writing import outdate_evaluation
    from webmine.features.categories.reclustering import cluster_collection
    from webmine.features.categories.reshaping import (
        create_category,
        delete_category,
        merge_categories,
        split_category,
    )
    from webmine.features.categories.schema import filings
    from webmine.features.categories.synonyms import other_wordings, read_synonyms
    from webmine.features.categories.taxonomy import (
        Member,
        Recipe,
        Taxonomy,
        find_category,
        name_key,
    )
    from webmine.features.categories.terminal import make_table, render_topics
    from webmine.features.categories.views import shown_taxonomy
else:
    __getattr__ = import_on_use(__name__)
