"""The SQL: `saving` while a crawl stores pages, `closing` when it ends, `reading` for people."""
