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
    from webmine.features.categories.categories import find_category, name_key
    from webmine.features.categories.classify import classify_as_step, classify_pages
    from webmine.features.categories.cli.topics import TaxonomyOption
    from webmine.features.categories.clusters.kmeans import centroids, kmeans, membership
    from webmine.features.categories.editing.draft import open_draft
    from webmine.features.categories.edits import (
        create_category,
        delete_category,
        merge_categories,
        move_pages,
        redo,
        rename_category,
        split_category,
        undo,
    )
    from webmine.features.categories.evaluate import evaluate_taxonomy
    from webmine.features.categories.forgetting import describe_again, taxonomies_holding
    from webmine.features.categories.heat import HeatTable, heat_tables
    from webmine.features.categories.loading import (
        Member,
        Taxonomy,
        count_unfiled,
        least_sure,
        list_taxonomies,
        load_categories,
        load_taxonomy,
        map_points,
        require_head,
        require_taxonomy,
        scope_of,
        typical_examples,
    )
    from webmine.features.categories.queries.taxonomies import (
        category_names,
        filed_under,
        find_taxonomy,
        page_categories,
        taxonomy_rows,
        unfiled,
    )
    from webmine.features.categories.queries.taxonomy_changes import outdate_evaluation
    from webmine.features.categories.queries.topic_pages import (
        Scope,
        filed_in,
        stream_scope,
        whole_collection,
    )
    from webmine.features.categories.recipe import MAX_CLUSTERS, Recipe
    from webmine.features.categories.schema import filings
    from webmine.features.categories.synonyms import read_synonyms
    from webmine.features.categories.terminal import make_table, render_topics
    from webmine.features.categories.topics import analyse_topics, cluster_collection
    from webmine.features.categories.views import shown_taxonomy
else:
    __getattr__ = import_on_use(__name__)
