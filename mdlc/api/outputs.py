"""Where results may be written. Each path is tried before the work, and written after it."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryFile

from mdlc.model.diagnostic import MdlError
from mdlc.text.files import STANDARD_INPUT, read_text, write_atomically
lazy from mdlc.language.printing.comments import has_valid_checksum

PathLike = str | os.PathLike[str]


def to_optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def check_outputs(
    outputs: Sequence[PathLike | None], inputs: Iterable[object], force: bool = False
) -> None:
    """Raise unless each output can be written without harming an input or another output.

    Without `force`, an output may not replace a `.mdl` file that holds the user's own work.
    """
    paths = [Path(path) for path in outputs if path is not None]
    read = [Path(path) for path in inputs if isinstance(path, str | os.PathLike)]
    for path in paths:
        if any(_is_same_file(path, Path("/dev/stdin") if r == STANDARD_INPUT else r) for r in read):
            raise MdlError(
                f"`{path}` is an input of this command, and will not be replaced",
                hint="give the output another name",
            )
        _try_writing(path)
        if path.suffix == ".mdl" and not force:
            check_replaceable(path)
    for one, other in combinations(paths, 2):
        if _is_same_file(one, other):
            raise MdlError(f"two outputs would both be written to `{one}`", hint="name two files")


def check_replaceable(path: PathLike | None) -> None:
    """Raise if `path` is a nonempty file, other than an unedited grammar that mdlc wrote."""
    if path is None or not Path(path).is_file() or not Path(path).stat().st_size:
        return
    with suppress(MdlError):
        if has_valid_checksum(read_text(Path(path))):
            return
    raise MdlError(
        f"`{path}` was edited, or was not written by `learn` or `decode`, and will not be replaced",
        hint="give the output another name; `learn` and `decode` replace it with `--force`",
    )


def save(path: PathLike | None, content: str | bytes) -> None:
    if path is not None:
        write_atomically(Path(path), content)


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/null: writing to it replaces nothing."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other) and not is_stream(one)
    return os.path.realpath(one) == os.path.realpath(other)


def _try_writing(path: Path) -> None:
    def build_error(reason: str, hint: str = "give the output another path") -> MdlError:
        return MdlError(f"cannot write `{path}`: {reason}", hint=hint)

    try:
        if path == STANDARD_INPUT:
            raise build_error("`-` stands for standard input", "name a file")
        if path.is_dir():
            raise build_error("it is a directory", "name a file inside it")
        if path.exists() and not os.access(path, os.W_OK):
            raise build_error("it is read-only")
        if not is_stream(path):
            TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except FileNotFoundError:
        raise build_error(
            f"there is no directory `{path.parent}`", "make the directory first"
        ) from None
    except OSError as error:
        raise build_error(str(error.strerror).lower()) from None
