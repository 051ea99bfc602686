"""Whether Ctrl-C was pressed. DuckDB swallows it or turns it into other errors, so the signal itself is noted."""

import os
import signal
from contextlib import suppress

_pipes: list[int] = []
_received = bytearray()


def note_signals() -> None:
    """Python writes each signal's number to the pipe, whoever handles it: Dagster puts in handlers of its own."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    _pipes.append(reading)


def stop_if_interrupted() -> None:
    for pipe in _pipes:
        with suppress(BlockingIOError):
            _received.extend(os.read(pipe, 4096))
    if signal.SIGINT in _received:
        raise KeyboardInterrupt from None
