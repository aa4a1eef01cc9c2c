"""One document: its text, segments, records and fields. Knows neither Scrapy nor the store."""
