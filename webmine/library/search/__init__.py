"""Keyword searches and their reading lists."""
