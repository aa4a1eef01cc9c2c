"""What Scrapy leaves to us: politeness, the frontier, the browser and the worker pool."""
