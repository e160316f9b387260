"""A first grammar for a word list."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from mdlc.api.outputs import PathLike, check_outputs, save, to_optional_path
from mdlc.api.result import Text
from mdlc.corpus.listing import ColumnChoice, ReadOptions
from mdlc.language.starter import build_starting_grammar
from mdlc.model.diagnostic import MdlError


def init(
    corpus: PathLike,
    *,
    features: PathLike | None = None,
    theory: Literal["rules", "ot"] = "rules",
    keep: Sequence[str] = (),
    column: ColumnChoice = None,
    spaced: bool | None = None,
    output: PathLike | None = None,
    force: bool = False,
) -> Text:
    """A commented starting grammar, with the table cut to the corpus and the segments in `keep`."""
    check_outputs([output], [corpus, features], force=True)
    if output is not None and Path(output).is_file() and Path(output).stat().st_size and not force:
        raise MdlError(f"`{output}` already exists", hint="name another file, or pass `--force`")
    segments = [keep] if isinstance(keep, str) else keep
    text = build_starting_grammar(
        Path(corpus),
        to_optional_path(features),
        theory,
        segments,
        ReadOptions.from_arguments(column, spaced),
    )
    save(output, text)
    return Text(text)
