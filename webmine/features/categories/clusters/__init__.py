"""Grouping documents, and naming and measuring the groups."""
