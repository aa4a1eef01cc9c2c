"""Finding, counting and grouping a collection's pages."""
