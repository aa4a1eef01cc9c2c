"""What runs in a worker process: it takes pickled calls from a socket, and answers them in order."""

import faulthandler
import gc
import math
import os
import pickle
import signal
import socket
import struct
import sys
import threading
import time
import traceback
from contextlib import suppress
from ctypes import c_double
from importlib import import_module
from queue import SimpleQueue
from typing import Any, NamedTuple

from webmine.outcomes import NotRead
from webmine.pages.pdf.handing_over import ScannedPage
from webmine.pages.pdf.ocr_settings import OcrSettings, use_settings

LENGTH = struct.Struct("!Q")  # goes before each message
_LONGEST_CALL = 10**6  # seconds


class Lane(NamedTuple):
    """What its processes are set up with."""

    module: str  # that of most of the work
    timeout: float  # seconds a call
    ocr: OcrSettings
    niceness: int = 0


def read_scanned_page(data: bytes, number: int) -> ScannedPage:
    from webmine.pages.pdf.reader import read_scan  # which the process that calls need not load

    return read_scan(data, number)


def pack_message(value: Any) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def serve(connection: socket.socket, lane: Lane, deadline: c_double) -> None:
    """Each answer is a pair of the result and the error. The first says only that the process is ready.

    At a call's `deadline`, faulthandler ends the process: inside a library's C code too, and on any system.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the crawl decides what Ctrl-C ends
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(lane.niceness)
    use_settings(lane.ocr)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(connection, calls), daemon=True).start()
    gc.set_threshold(50_000)  # a page makes many objects and few cycles
    import_module(lane.module)
    gc.freeze()
    allowed = min(lane.timeout or math.inf, _LONGEST_CALL)
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        connection.sendall(pack_message((None, None)))
        while True:
            call = calls.get()
            deadline.value = time.monotonic() + allowed
            faulthandler.dump_traceback_later(allowed, file=nowhere, exit=True)
            answer = _answer(call)
            faulthandler.cancel_dump_traceback_later()
            deadline.value = math.inf
            connection.sendall(answer)


def _answer(call: bytes) -> bytes:
    try:
        work, arguments = pickle.loads(call)
        return pack_message((work(*arguments), None))
    except NotRead as reason:
        return pack_message((None, reason))
    except Exception as error:
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        return pack_message((None, error))


def _receive(connection: socket.socket, calls: SimpleQueue[bytes]) -> None:
    """Take the next call while this one is worked on, and end the process when the crawl has gone."""
    with suppress(OSError, struct.error), connection.makefile("rb") as stream:
        while True:
            calls.put(stream.read(*LENGTH.unpack(stream.read(LENGTH.size))))
    os._exit(1)
