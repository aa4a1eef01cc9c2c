"""When a host may be asked, and under which name."""
