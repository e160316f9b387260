"""The note that explains why a first run is slow."""

from contextlib import AbstractContextManager

from mdlc.cli.streams import print_note
lazy from mdlc.automata.kernel_cache import listen_for_cache_misses

COMPILING_NOTE = "compiling the engine; this takes some seconds, and is kept for later runs"


def announce_compilation() -> AbstractContextManager[None]:
    return listen_for_cache_misses(lambda: print_note(COMPILING_NOTE))
