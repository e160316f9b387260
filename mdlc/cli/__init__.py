"""The command line: each command reads its arguments, calls `mdlc` and shows the result."""

import os
import sys
import threading

lazy from mdlc.cli.app import run, run_program

__all__ = ["main", "run"]

INTERRUPTED_STATUS = 130


def main() -> None:
    """Run the program. Its imports are lazy, so that a Ctrl-C during them is handled here."""
    try:
        status = run_program()
    except KeyboardInterrupt:
        status = INTERRUPTED_STATUS
    if threading.active_count() > 1:
        # A cancelled thread may still be inside a kernel. Output is flushed as it is written.
        os._exit(status)
    sys.exit(status)
