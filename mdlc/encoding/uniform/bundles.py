"""The spellings that rules and constraints share.

In the papers a sign is always followed by a feature's name, so a sign followed by anything else is
free to mean what they cannot spell.
"""

from collections.abc import Iterator, Mapping

from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.symbols import Alphabet, Symbol, SymbolReader
from mdlc.model.bundle import Bundle, Mark, Spec
from mdlc.model.table import Table

Spelling = tuple[Symbol, ...]

SIGNS: dict[str, Spelling] = {"+": ("+",), "-": ("-",), "0": ("+", "-")}
WITHOUT_FEATURES: dict[Mark | Bundle, Spelling] = {
    Mark.EDGE: ("+", "+"),
    Mark.BOUNDARY: ("-", "-"),
    Bundle(): ("-", "+"),
}
MAX_DEPTH = 100
"""The deepest nesting of brackets that a decoder accepts; the language allows less."""

_FEATURE = "="


def get_feature_symbol(feature: str) -> str:
    """Marked, because a feature may be named like any other symbol."""
    return _FEATURE + feature


def build_feature_labels(table: Table) -> dict[Symbol, str]:
    return {get_feature_symbol(feature): feature for feature in table.features}


def spell_bundle(bundle: Bundle | Mark, signs: Mapping[str, Spelling]) -> Iterator[Symbol]:
    if isinstance(bundle, Mark) or not bundle.specs:
        yield from WITHOUT_FEATURES[bundle]
        return
    for sign, feature in bundle.specs:
        yield from signs[sign]
        yield get_feature_symbol(feature)


class BundleReader:
    """Reads the symbols of one alphabet, looking at most one ahead."""

    def __init__(
        self, source: SymbolReader, alphabet: Alphabet, signs: Mapping[str, Spelling]
    ) -> None:
        self.source = source
        self._alphabet = alphabet
        self._signs = {spelling: sign for sign, spelling in signs.items()}
        self._featureless = {spelling: item for item, spelling in WITHOUT_FEATURES.items()}
        self._ahead: Symbol | None = None

    def peek_symbol(self) -> Symbol:
        if self._ahead is None:
            self._ahead = self.source.read_symbol(self._alphabet)
        return self._ahead

    def take_symbol(self) -> Symbol:
        symbol, self._ahead = self.peek_symbol(), None
        return symbol

    def skip_symbol(self, symbol: Symbol) -> bool:
        """Take `symbol` if it comes next."""
        return self.peek_symbol() == symbol and self.take_symbol() == symbol

    def expect_symbol(self, symbol: Symbol) -> None:
        if not self.skip_symbol(symbol):
            raise DamageError("a delimiter is missing")

    def _is_at_feature(self) -> bool:
        return str(self.peek_symbol()).startswith(_FEATURE)

    def read_feature(self) -> str:
        if not self._is_at_feature():
            raise DamageError("a feature's name is missing")
        return str(self.take_symbol()).removeprefix(_FEATURE)

    def _has_more_values(self) -> bool:
        return self.peek_symbol() in ("+", "-")

    def _is_sign_complete(self, spelling: Spelling) -> bool:
        return self._is_at_feature() or (len(spelling) > 1 and spelling in self._signs)

    def _read_spec(self, sign: str) -> Spec:
        return Spec(sign, self.read_feature())

    def read_bundle_or_mark(self) -> Bundle | Mark:
        specs: list[Spec] = []
        while not specs or self._has_more_values():
            spelling: Spelling = ()
            while len(spelling) < 3 and not self._is_sign_complete(spelling):
                spelling += (self.take_symbol(),)
                if not specs and spelling in self._featureless:
                    return self._featureless[spelling]
            if spelling not in self._signs:
                raise DamageError("a feature has no value")
            specs.append(self._read_spec(self._signs[spelling]))
        return Bundle(tuple(specs))

    def read_bundle(self) -> Bundle:
        found = self.read_bundle_or_mark()
        if isinstance(found, Mark):
            raise DamageError("an edge stands where a segment must")
        return found


def increment_depth(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise DamageError("brackets are nested too deeply")
    return depth + 1
