"""Pages that need their scripts run. Chromium has no network: Scrapy's downloader answers all that it asks.

`reader` and `middleware` are part of every crawl, so they import Selenium only when a page needs it.
"""
