"""The SQL: `writing` to bring the items into step with the pages, `reading` for people."""
