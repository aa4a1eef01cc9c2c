"""BM25 search over stems from our own tokeniser, so that C++ is not C on either database.

Each collection has an index of its own, so that its ranks do not move when another collection grows.
"""
