"""Words: the one tokeniser and the measures built on it."""
