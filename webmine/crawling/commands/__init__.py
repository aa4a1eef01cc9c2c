"""Scrapy commands that webmine replaces. Scrapy imports this package first, so it shortens the start."""

import gc
import importlib

# Imports make a million lasting objects, which the usual threshold has searched for cycles again and again.
gc.set_threshold(50_000)
# Scrapy's deprecated classes inspect every loaded module for every frame of the stack as they are defined.
# That takes half a second later on, and a fifth of it here.
importlib.import_module("scrapy.core.downloader.contextfactory")
