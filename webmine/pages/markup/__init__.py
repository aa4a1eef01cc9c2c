"""Parsing HTML, and what its markup states outright."""
