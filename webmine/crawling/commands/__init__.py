"""Scrapy commands that webmine replaces. Scrapy imports this package first, so it shortens the start."""

import atexit
import gc
import importlib
import os

# Imports make a million lasting objects, which the usual threshold has searched for cycles again and again.
gc.set_threshold(50_000)
atexit.register(gc.freeze)  # nor need they be at the exit
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # NumPy's idle threads sleep at once, and do not spin
# Scrapy's deprecated classes inspect every loaded module for every frame of the stack as they are defined.
# That takes half a second later on, and a fifth of it here.
importlib.import_module("scrapy.core.downloader.contextfactory")
