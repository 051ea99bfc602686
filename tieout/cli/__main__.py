"""The process that `tieout` and `python -m tieout.cli` start."""

import gc
import os

#: Libraries make a million objects that are never garbage. Python's default of 700 looks through them again and again.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def start() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 20, 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here multiplies matrices, and its idle threads spin
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps a gigabyte that matching needs
    from ..interrupts import note_signals
    from . import main

    note_signals()
    try:
        main(prog_name="tieout")
    finally:
        gc.freeze()  # so that leaving does not look through them once more


if __name__ == "__main__":
    start()
