"""Search engines, one a file: a query becomes a request, and a reply becomes hits."""
