"""Ranking stored pages by their words and their meaning."""
