"""Grouping documents, and naming and measuring the groups: plain functions of arrays and texts."""

WEIGHTINGS = ("boolean", "tf", "tfidf")
MEASURES = ("euclidean", "cosine", "pearson", "jaccard")
