"""Keep the models' outputs in a file, so that a benchmark or a fit pays for each text once."""

import pickle
import sqlite3
import threading
from pathlib import Path

from webmine.text.meaning.model import Model, Reranker


def remember_outputs(folder: Path) -> None:
    """Call it before a model is loaded."""
    folder.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(folder / "outputs.db", 60, check_same_thread=False, isolation_level=None)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF")
    database.execute("CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")
    lock = threading.Lock()

    def remembering(compute):
        def remembered(model, *texts):
            key = repr((model.folder.name, *texts))
            with lock:
                kept = database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
            if kept:
                return pickle.loads(kept[0])
            value = compute(model, *texts)
            with lock:
                database.execute("REPLACE INTO kept VALUES (?, ?)", (key, pickle.dumps(value)))
            return value

        return remembered

    Model._vector, Reranker._score = remembering(Model._vector), remembering(Reranker._score)
