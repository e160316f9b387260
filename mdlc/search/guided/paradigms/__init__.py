"""The search for paradigm tables: segment the forms, then run the rule search, many times."""

from mdlc.search.guided.paradigms.strategy import ParadigmStrategy

__all__ = ["ParadigmStrategy"]
