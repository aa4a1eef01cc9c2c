"""Crawls and imports that are started from the app: their forms, commands and trials."""
