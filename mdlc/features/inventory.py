"""A table with diacritics, from which segments are chosen and composed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mdlc.features import prosody
from mdlc.features.affricates import add_affricate_aliases, join_affricates
from mdlc.features.tables import MAX_SEGMENTS, RowErrors
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.diagnostic import LimitError, Span
from mdlc.model.syllable_marks import NUCLEUS_PREFIXES
from mdlc.model.table import Implication, Table
from mdlc.text.symbols import (
    PRENASAL_MARKS,
    TIE,
    compile_letter_pattern,
    compute_skeleton,
    decompose,
    normalize,
)
lazy from mdlc.features.advice import build_unknown_symbol_error
lazy from mdlc.features.complex_segments import combine_letters

_PREFIX_FEATURES = dict.fromkeys(PRENASAL_MARKS, "prenasalized") | {
    "ʰ": "preaspirated",
    "ˀ": "preglottalized",
    "ᶢ": "voice",
}
_EPIGLOTTAL_BASES = {"ʜ": "ħ", "ʢ": "ʕ", "ʡ": "ʔ"}
"""These letters have no rows, so that they join a table only where they are used."""
_EPIGLOTTAL_FEATURES = ("consonantal", "pharyngeal", "low", "back", "epiglottal")
_MAX_LETTERS = 3
"""In one segment: a triphthong, or a prenasalized affricate."""


@dataclass(frozen=True)
class Diacritic:
    """One line of `diacritics`. A mark may have several, and all that fit the base apply."""

    mark: str
    """As written: a combining mark may sit on a dotted circle."""
    condition: Bundle
    change: Bundle
    rare: bool = False
    """It composes only the segments that are asked for by name."""


@dataclass(frozen=True)
class Inventory:
    table: Table
    diacritics: tuple[Diacritic, ...] = ()
    added: frozenset[str] = frozenset()
    """The features that `feature` statements declare."""
    rare: frozenset[str] = frozenset()
    """Those of them that a table has only if one of its segments is `+` for them."""
    row_errors: RowErrors = field(default_factory=dict)
    """The invalid rows of a table file. Each is an error only where its segment is needed."""

    def build_full_table(self, texts: Iterable[str] = ()) -> Table:
        """The table, its segments with the common marks, and any others in `texts`."""
        if not self.diacritics and not self.added:
            return self.table
        rows = dict(zip(self.table.segments, self.table.rows, strict=True))
        self._add_common_diacritics(rows)
        text = self.respell(decompose("\n".join(texts)))
        self._add_common_prosody(rows, text)
        taken = set(rows.values())
        for letter in sorted(set(compile_letter_pattern(text).findall(text))):
            composed = self.compose(normalize(letter))
            if composed and composed[1] not in taken:
                taken.add(composed[1])
                rows.setdefault(normalize(letter), composed[1])
        return self._build_table(rows)

    def respell(self, text: str) -> str:
        """Return decomposed `text` with marks on their nuclei, and with IPA affricates tied."""
        text = prosody.attach_marks(text, self.movable_marks)
        return join_affricates(text) if self.is_ipa else text

    @property
    def is_ipa(self) -> bool:
        return "prenasalized" in self.added

    @property
    def movable_marks(self) -> str:
        return prosody.get_movable_marks(self.added, self.table.segments)

    def list_used_features(self, table: Table) -> list[str]:
        """Return the features of `table` without the rare ones that none of its segments has."""
        return [f for f in table.features if f not in self.rare or table.having[Spec("+", f)]]

    def _build_table(self, rows: dict[str, str]) -> Table:
        table = replace(self.table, segments=tuple(rows), rows=tuple(rows.values()))
        return add_affricate_aliases(table) if self.is_ipa else table

    def _add_common_diacritics(self, rows: dict[str, str]) -> None:
        taken = set(self.table.rows)
        marks = list(self._lines)
        layer = [(symbol, values, 0) for symbol, values in rows.items()]
        for _ in range(2):
            bases, layer = layer, []
            for base, values, first in bases:
                for index, mark in enumerate(marks[first:], first):
                    marked = self._apply_mark(values, mark, common=True)
                    if marked and marked not in taken:
                        taken.add(marked)
                        rows.setdefault(normalize(base + mark), marked)
                        layer.append((base + mark, marked, index + 1))
                _check_size(rows)

    def _add_common_prosody(self, rows: dict[str, str], text: str) -> None:
        """Add each nucleus with a tone, a stress or both, spelled as in `text` where possible."""
        taken = set(rows.values())
        stresses, tones = prosody.list_common_marks(text)
        if "high_tone" in self.added:
            stresses.remove(prosody.ACUTE)
        for marks in (tones * ("high_tone" in self.added), stresses):
            for symbol, values in list(rows.items()):
                if not prosody.is_nucleus(self.table, symbol, values):
                    continue
                for mark in marks:
                    marked = self._apply_prosody(values, mark)
                    if marked and marked not in taken:
                        taken.add(marked)
                        rows.setdefault(
                            normalize(prosody.add_mark(decompose(symbol), mark)), marked
                        )
            _check_size(rows)

    def select(self, symbols: Iterable[tuple[str, Span | None]]) -> Table:
        """The table of just these segments, spelled as given, in the order of their bases."""
        found: dict[str, tuple[int, str]] = {}
        for written, span in symbols:
            symbol = normalize(written)
            composed = self.compose(symbol)
            if composed is None:
                error = self.row_errors.get(symbol)
                raise error or build_unknown_symbol_error(symbol, self.table.segments, span)
            found[symbol] = composed
        order = sorted(
            found, key=lambda symbol: (found[symbol][0], len(compute_skeleton(symbol)), symbol)
        )
        return self._build_table({symbol: found[symbol][1] for symbol in order})

    def compose(self, symbol: str) -> tuple[int, str] | None:
        """The row of the symbol's base, and the symbol's values.

        A table with diacritics is taken to be in the IPA, and so answers to the usual stand-ins:
        `g`, `a:`, `tʃ`, `ʧ`. A mark that does not fit its base gives None.
        """
        row = self.table.row.get(symbol)
        if row is not None:
            return row, self.table.rows[row]
        if self.diacritics and (composed := self._compose_letters(symbol)):
            return composed
        bare, marks = prosody.split_prosody(decompose(symbol))
        if not marks or symbol[-1] in NUCLEUS_PREFIXES:
            return None
        if not (composed := self.compose(normalize(bare))):
            return None
        row, values = composed
        # Tone languages write syllabic nasals and liquids with a tone and no other mark.
        features = self._get_features(values)
        is_sonorant = "nasal" in features or features >= {"sonorant", "consonantal"}
        is_toned_sonorant = is_sonorant and prosody.has_tone(self.added)
        if not (is_toned_sonorant or prosody.is_nucleus(self.table, bare, values)):
            return None
        values = self._apply_prosody(values, marks)
        return (row, values) if values else None

    def _compose_letters(self, symbol: str) -> tuple[int, str] | None:
        letters = compute_skeleton(symbol)
        if not self.is_ipa:
            return self._compose_letter(letters)
        if base := _EPIGLOTTAL_BASES.get(letters[:1]):
            rest = self._compose_letter(base + letters[1:])
            return rest and (rest[0], self._set_features(rest[1], _EPIGLOTTAL_FEATURES))
        if letters[:1] in _PREFIX_FEATURES:
            rest = self._compose_letter(letters[1:])
            return rest and (rest[0], self._set_features(rest[1], [_PREFIX_FEATURES[letters[0]]]))
        tied = TIE in symbol or "\u035c" in symbol
        return self._compose_letter(letters) or self._compose_complex(letters, tied)

    def _compose_letter(self, letters: str) -> tuple[int, str] | None:
        row = self._bases.get("".join(c for c in letters if c not in self._lines))
        if row is None or letters[:1] in self._lines:
            return None
        values = self.table.rows[row]
        for mark in filter(self._lines.__contains__, letters):
            values = values and self._apply_mark(values, mark)
        return (row, values) if values else None

    def _compose_complex(self, letters: str, tied: bool) -> tuple[int, str] | None:
        texts = re.findall(f".[{re.escape(''.join(self._lines))}\u0327]*", letters)
        if not 1 < len(texts) <= _MAX_LETTERS:
            return None
        parts = [part for text in texts if (part := self._compose_letter(text))]
        # `ja` is a syllable, and `ia` or `j͡a` a diphthong.
        if len(parts) < len(texts) or (not tied and any(text[0] in "jwɥɰɹɻʋʍ" for text in texts)):
            return None
        features = combine_letters([self._get_features(values) for _, values in parts], tied)
        if features is None:
            return None
        return parts[0][0], self._set_features("-" * len(self.table.features), features)

    def _apply_prosody(self, values: str, marks: str) -> str:
        """Return `values` with `marks`, or "" if their features are not declared."""
        features = prosody.get_marked_features(marks, "high_tone" in self.added)
        return self._set_features(values, features) if self.added.issuperset(features) else ""

    def _get_features(self, values: str) -> frozenset[str]:
        return frozenset(f for f, v in zip(self.table.features, values, strict=True) if v == "+")

    def _set_features(self, values: str, features: Iterable[str]) -> str:
        changed = list(values)
        for feature in features:
            changed[self.table.column[feature]] = "+"
        return "".join(changed)

    @cached_property
    def _bases(self) -> dict[str, int]:
        return {compute_skeleton(symbol): row for symbol, row in reversed(self.table.row.items())}

    @cached_property
    def _lines(self) -> dict[str, list[Diacritic]]:
        lines: dict[str, list[Diacritic]] = {}
        for line in self.diacritics:
            lines.setdefault(compute_skeleton(line.mark.removeprefix("◌")), []).append(line)
        return lines

    def _apply_mark(self, values: str, mark: str, common: bool = False) -> str:
        """The values with the mark, or nothing if it does not fit them."""
        column = self.table.column
        lines = self._lines.get(mark, [])
        if common and all(line.rare for line in lines):
            return ""
        fitting = [
            line
            for line in lines
            if all(values[column[feature]] == sign for sign, feature in line.condition.specs)
        ]
        if all(common and line.rare for line in fitting):
            return ""
        marked = list(values)
        for line in fitting:
            for sign, feature in line.change.specs:
                marked[column[feature]] = sign
        return "".join(marked)


def _check_size(rows: dict[str, str]) -> None:
    if len(rows) > MAX_SEGMENTS:
        raise LimitError(
            f"with its diacritics the table passes {MAX_SEGMENTS:,} segments",
            hint="cut it with `keep segments`, or mark some diacritics `rare`",
        )


def keep_features(table: Table, features: Sequence[str]) -> Table:
    """Return the table with only these columns, and the implications restricted to them."""
    kept = tuple(feature for feature in table.features if feature in features)
    if kept == table.features:
        return table
    columns = [table.column[feature] for feature in kept]
    rows = tuple("".join(map(row.__getitem__, columns)) for row in table.rows)

    def restrict_bundle(bundle: Bundle) -> Bundle:
        return Bundle(tuple(spec for spec in bundle.specs if spec.feature in kept))

    implies = []
    for implication in table.implies:
        condition, consequence = (
            restrict_bundle(implication.condition),
            restrict_bundle(implication.consequence),
        )
        lost = [spec for spec in implication.condition.specs if spec.feature not in kept]
        if not all(table.having[spec] for spec in lost) or (lost and not condition.specs):
            continue
        if table.matching(condition) != table.matching(implication.condition):
            # Its condition now covers more segments: it stays for what is true of them all.
            covered = table.matching(condition)
            true = [spec for spec in consequence.specs if not covered & ~table.having[spec]]
            consequence = Bundle(tuple(true))
        if consequence.specs:
            implies.append(Implication(condition, consequence))
    nodes = ((name, tuple(f for f in members if f in kept)) for name, members in table.nodes)
    return replace(
        table,
        features=kept,
        rows=rows,
        implies=tuple(dict.fromkeys(implies)),
        nodes=tuple(node for node in nodes if node[1]),
    )
