"""Many documents: ranking, clustering and statistics. Knows neither Scrapy nor the store."""
