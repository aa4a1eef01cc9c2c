"""Relevance to a topic, and what links say about it."""
