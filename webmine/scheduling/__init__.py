"""Scrapyd nodes, and the timetable that gives them jobs."""
