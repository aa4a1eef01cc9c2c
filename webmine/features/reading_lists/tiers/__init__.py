"""High, average and low impact: judging a keyword's results."""
