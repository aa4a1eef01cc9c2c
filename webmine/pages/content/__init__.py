"""Finding a page's main text and its segments."""
