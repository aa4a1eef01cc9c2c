"""Filtering by segment: a profile weighs each part of a page, and those that fall short are blocked."""
