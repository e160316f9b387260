"""Rankings as symbols, after Rasin (2014), section 3.1.1.

A constraint is its schema's letter and then its arguments, each closed by `#`. The letters `P`,
`F` and `D` never stand inside one of the thesis's constraints, so there they spell the extensions.
"""

from collections.abc import Iterator
from functools import lru_cache

from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.bundles import (
    SIGNS,
    BundleReader,
    build_feature_labels,
    get_feature_symbol,
    increment_depth,
    spell_bundle,
)
from mdlc.encoding.uniform.symbols import Alphabet, Run, Symbol, SymbolReader
from mdlc.model.bundle import Bundle, Item, Mark, Maybe, OneOf, Pattern, Star
from mdlc.model.constraint import (
    IDENT_FEATURES,
    Constraint,
    Faith,
    Instance,
    Phonotactic,
    Ranking,
    Schema,
)
from mdlc.model.table import Table

_PHONOTACTIC, _FAITH, _END = "<P>", "<F>", "#"
_STAR, _PARENTHESIS, _BRACE, _COMMA = _FAITH, _FAITH, _PHONOTACTIC, "+"
_SYLLABLE_EDGE = "Dep"
_THESIS_LETTERS = {"Dep": "D", "Max": "M", "Ident": "I"}


def get_constraint_alphabet(ranking: Ranking, table: Table, reserved: int) -> Alphabet:
    return _build_alphabet(tuple([schema.name for schema in ranking.schemata]), table, reserved)


@lru_cache(maxsize=64)
def _build_alphabet(schemata: tuple[str, ...], table: Table, reserved: int) -> Alphabet:
    labels: dict[Symbol, str] = {n: _THESIS_LETTERS[n] for n in _THESIS_LETTERS if n in schemata}
    labels |= {_PHONOTACTIC: "P", _FAITH: "F"}
    labels |= {name: name for name in schemata if name not in labels}
    return Alphabet(
        labels | build_feature_labels(table) | {"+": "+", "-": "-", _END: "#"}, reserved
    )


def lay_out_constraint(constraint: Constraint, alphabet: Alphabet) -> list[Run]:
    symbols: list[Symbol]
    match constraint:
        case Faith():
            symbols = [_FAITH, _END]
        case Phonotactic(pattern):
            symbols = [_PHONOTACTIC, *_spell_pattern(pattern)]
        case Instance(schema, arguments):
            spelled = [symbol for argument in arguments for symbol in _spell_argument(argument)]
            symbols = [schema.name, *(spelled or [_END])]
    return [Run(alphabet, symbols)]


def lay_out_ranking_end(alphabet: Alphabet) -> list[Run]:
    return [Run(alphabet, [_END])]


def _spell_argument(argument: Bundle | str) -> list[Symbol]:
    if isinstance(argument, str):
        return [get_feature_symbol(argument), _END]
    return [*spell_bundle(argument, SIGNS), _END]


def _spell_pattern(pattern: Pattern) -> Iterator[Symbol]:
    for item in pattern:
        match item:
            case Star(bundle):
                yield from (*spell_bundle(bundle, SIGNS), _STAR)
            case Maybe(items):
                yield from (_PARENTHESIS, *_spell_pattern(items))
            case OneOf(alternatives):
                for index, items in enumerate(alternatives):
                    yield from (_COMMA if index else _BRACE, *_spell_pattern(items))
            case Mark.SYLLABLE:
                yield _SYLLABLE_EDGE
            case Bundle() | Mark():
                yield from spell_bundle(item, SIGNS)
        yield _END
    yield _END


def read_constraints(
    source: SymbolReader, alphabet: Alphabet, schemata: tuple[Schema, ...]
) -> tuple[Constraint, ...]:
    reader = _ConstraintReader(source, alphabet, SIGNS)
    named: dict[Symbol, Schema] = {schema.name: schema for schema in schemata}
    constraints: list[Constraint] = []
    while (letter := reader.take_symbol()) != _END:
        if letter == _FAITH:
            reader.expect_symbol(_END)
            constraints.append(Faith())
        elif letter == _PHONOTACTIC:
            constraints.append(Phonotactic(reader.read_pattern(0)))
        elif letter in named:
            constraints.append(reader.read_instance(named[letter]))
        else:
            raise DamageError("a constraint has no schema")
    return tuple(constraints)


class _ConstraintReader(BundleReader):
    def read_instance(self, schema: Schema) -> Instance:
        if schema.name == IDENT_FEATURES.schema.name and self.skip_symbol(_END):
            return IDENT_FEATURES
        arguments: list[Bundle | str] = []
        for parameter in schema.parameters:
            arguments.append(
                self.read_feature() if parameter.kind == "feature" else self.read_bundle()
            )
            self.expect_symbol(_END)
        if not arguments:
            self.expect_symbol(_END)
        return Instance(schema, tuple(arguments))

    def read_pattern(self, depth: int) -> Pattern:
        items = []
        while not self.skip_symbol(_END):
            items.append(self._read_item(depth))
            self.expect_symbol(_END)
        return tuple(items)

    def _read_item(self, depth: int) -> Item:
        if self.skip_symbol(_SYLLABLE_EDGE):
            return Mark.SYLLABLE
        if self.skip_symbol(_PARENTHESIS):
            return Maybe(self.read_pattern(increment_depth(depth)))
        if self.skip_symbol(_BRACE):
            alternatives = [self.read_pattern(increment_depth(depth))]
            while self.skip_symbol(_COMMA):
                alternatives.append(self.read_pattern(increment_depth(depth)))
            return OneOf(tuple(alternatives))
        item = self.read_bundle_or_mark()
        return Star(item) if isinstance(item, Bundle) and self.skip_symbol(_STAR) else item
