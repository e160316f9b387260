"""Where the syntax and the standard library are kept."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# They are installed inside the package, and stand beside it in the source.
_DATA_ROOT = _PACKAGE if (_PACKAGE / "stdlib").is_dir() else _PACKAGE.parent

GRAMMAR = _DATA_ROOT / "grammar"
STDLIB = _DATA_ROOT / "stdlib"
