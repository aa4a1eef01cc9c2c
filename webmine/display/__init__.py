"""Terminal tables, for commands and the end of a crawl."""
