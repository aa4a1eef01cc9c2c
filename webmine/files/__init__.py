"""The files that users bring and take away: tables, lists, saved pages and archives."""
