"""The addresses of a crawl, and the turns at their hosts."""
