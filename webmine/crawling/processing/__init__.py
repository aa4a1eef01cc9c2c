"""The way of an item through the pipelines to its outcome, and the end of a crawl."""
