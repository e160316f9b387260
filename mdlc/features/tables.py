"""A feature table from its names and rows, wherever they were written."""

from collections.abc import Sequence
from functools import lru_cache

from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.table import Table
from mdlc.text.symbols import narrow_span, normalize, reject_invisible

MAX_SEGMENTS = 10_000
MAX_FEATURES = 200
MAX_SYMBOL_LENGTH = 32

VALUES = (
    dict.fromkeys(["+", "＋", "'+"], "+")
    | dict.fromkeys(["-", "−", "–", "—", "‐", "‑", "－", "'-"], "-")
    | dict.fromkeys(["0", "0.0", "0,0", "0.00", "0,00", "'0"], "0")
)

Row = tuple[str, list[str], Span]
RowErrors = dict[str, MdlError]
"""The error of each invalid row, by its symbol."""


def build_table(
    features: list[tuple[str, Span]], rows: list[Row], row_errors: RowErrors | None = None
) -> Table:
    """The table, once its names and values are checked. A row that is repeated exactly is one.

    If `row_errors` is given, invalid rows are left out and recorded there, unless most are invalid.
    """
    names = _read_feature_names(features)
    found: dict[str, tuple[str, Span]] = {}
    for row in rows:
        try:
            _add_row(found, row, names)
        except MdlError as error:
            if row_errors is None:
                raise
            row_errors.setdefault(normalize(row[0].strip()), error)
            if 2 * len(row_errors) > len(rows):
                raise next(iter(row_errors.values())) from None
        if len(found) > MAX_SEGMENTS:
            raise LimitError(f"the table passes the limit of {MAX_SEGMENTS:,} segments", row[2])
    for symbol in row_errors or ():
        found.pop(symbol, None)
    if not found or not names:
        raise MdlError(
            f"the feature table has no {'segments' if names else 'features'}",
            features[0][1] if features else rows[0][2] if rows else None,
            "write a header of feature names, then one segment a line with its values",
        )
    return Table(tuple(names), tuple(found), tuple(values for values, _ in found.values()))


def _add_row(found: dict[str, tuple[str, Span]], row: Row, names: Sequence[str]) -> None:
    written, cells, span = row
    symbol, values = _read_symbol(written, span), _read_values(written, cells, names, span)
    earlier, first_span = found.setdefault(symbol, (values, span))
    if earlier != values:
        differing = [n for n, a, b in zip(names, earlier, values, strict=True) if a != b]
        raise MdlError(
            f"`{symbol}` is given twice, on line {first_span.line} and line {span.line}, "
            f"with different values of {', '.join(f'`{name}`' for name in differing)}",
            narrow_span(span, written),
            "remove one of the two, or give it another symbol",
        )


def _read_feature_names(features: list[tuple[str, Span]]) -> list[str]:
    names: list[str] = []
    for written, span in features:
        name = normalize(written)
        reject_invisible(name, span)
        if name in names:
            raise MdlError(f"the feature `{name}` is listed twice", span, "remove or rename one")
        if len(names) == MAX_FEATURES:
            raise LimitError(f"the table passes the limit of {MAX_FEATURES} features", span)
        names.append(name)
    return names


def _read_symbol(written: str, span: Span) -> str:
    symbol = normalize(written.strip())
    if not symbol:
        raise MdlError("these values have no segment", span, "write its symbol before them")
    if len(symbol.split()) > 1:
        raise MdlError(
            f"the symbol `{symbol}` holds a space",
            narrow_span(span, written),
            "remove it: spaces separate segments",
        )
    reject_invisible(symbol, span)
    if len(symbol) > MAX_SYMBOL_LENGTH:
        raise LimitError(f"a symbol passes the limit of {MAX_SYMBOL_LENGTH} characters", span)
    return symbol


def _read_values(symbol: str, cells: Sequence[str], names: Sequence[str], span: Span) -> str:
    if len(cells) != len(names):
        raise MdlError(
            f"`{symbol}` has {len(cells)} values, but the table has {len(names)} features",
            span,
            "give each feature `+`, `-` or `0` (unspecified)",
        )
    for name, cell in zip(names, cells, strict=True):
        if cell not in VALUES:
            reject_invisible(" ".join(cell.split()), span)
            has = f"`{cell}`" if cell else "no value"
            raise MdlError(
                f"`{symbol}` has {has} for `{name}`",
                narrow_span(span, cell) if cell else span,
                "a value is `+`, `-` or `0` (unspecified)",
            )
    return "".join(map(VALUES.__getitem__, cells))


@lru_cache(maxsize=16)
def group_identical_rows(table: Table) -> dict[str, list[str]]:
    """For the values that several segments share, those segments."""
    sharing: dict[str, list[str]] = {}
    for segment, values in zip(table.segments, table.rows, strict=True):
        sharing.setdefault(values, []).append(segment)
    return {values: segments for values, segments in sharing.items() if len(segments) > 1}
