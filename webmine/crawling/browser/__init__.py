"""Pages that need their scripts run. Chromium has no network: Scrapy's downloader answers all that it asks.

`reader` is part of every crawl, so it imports Selenium only when a page needs it.
"""
