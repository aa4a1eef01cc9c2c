"""A folder of Markdown files that is kept in step with a collection."""
