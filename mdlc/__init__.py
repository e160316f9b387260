"""A language, compiler and learner for morpho-phonology.

Each command is a function here. A name is imported when it is first used, so that work which
needs no compiled kernel does not wait for them.
"""

lazy from importlib import metadata

lazy from mdlc.api.checking import Checked, check
lazy from mdlc.api.comparing import Comparison, compare
lazy from mdlc.api.contrasting import Contrasts, contrasts
lazy from mdlc.api.converting import Converted, DraftProfile, convert, draft_profile
lazy from mdlc.api.deriving import Derivations, derive
lazy from mdlc.api.exporting import Exported, export
lazy from mdlc.api.filling import Filled, fill
lazy from mdlc.api.generating import Words, generate
lazy from mdlc.api.grammars import Formatted, Grammar, Shown, fmt, load, loads, show
lazy from mdlc.api.learned import Learned
lazy from mdlc.api.learning import learn
lazy from mdlc.api.messages import Decoded, Encoded, UnderivableError, decode, encode
lazy from mdlc.api.parsing import Parses, parse
lazy from mdlc.api.reporting import Report, report
lazy from mdlc.api.result import Result, Text
lazy from mdlc.api.scoring import Score, score
lazy from mdlc.api.starting import init
lazy from mdlc.model.diagnostic import Diagnostic, LimitError, MdlError
lazy from mdlc.search.runtime.outcome import Progress

__version__: str
__all__ = [
    "Checked",
    "Comparison",
    "Contrasts",
    "Converted",
    "Decoded",
    "Derivations",
    "Diagnostic",
    "DraftProfile",
    "Encoded",
    "Exported",
    "Filled",
    "Formatted",
    "Grammar",
    "Learned",
    "LimitError",
    "MdlError",
    "Parses",
    "Progress",
    "Report",
    "Result",
    "Score",
    "Shown",
    "Text",
    "UnderivableError",
    "Words",
    "check",
    "compare",
    "contrasts",
    "convert",
    "decode",
    "derive",
    "draft_profile",
    "encode",
    "export",
    "fill",
    "fmt",
    "generate",
    "init",
    "learn",
    "load",
    "loads",
    "parse",
    "report",
    "score",
    "show",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name == "__version__":
        return metadata.version("mdlc")
    raise AttributeError(f"module 'mdlc' has no attribute {name!r}")
