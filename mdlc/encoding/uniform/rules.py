"""Rules as symbols, after Rasin, Berger, Lan and Katzir (2018), section 3.1.1.

A rule is `A #rc B #rc X #rc Y #rc`, a bit for optional, and `#rc`. Every extension is spelled with
a sequence that their code never writes, so their grammars keep their lengths.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf

from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.bundles import (
    SIGNS,
    WITHOUT_FEATURES,
    BundleReader,
    Spelling,
    build_feature_labels,
    get_feature_symbol,
    increment_depth,
)
from mdlc.encoding.uniform.symbols import BIT, Alphabet, Run, Symbol, SymbolReader
from mdlc.model.bundle import (
    CONSTANTS,
    VARIABLES,
    Bundle,
    Item,
    Mark,
    Maybe,
    OneOf,
    Pattern,
    Spec,
    Star,
    Tag,
)
from mdlc.model.rule import (
    Direction,
    Environment,
    FocusItem,
    Position,
    Rule,
    Rules,
    Side,
    build_sides,
)
from mdlc.model.table import Table

_FEATURE, _BUNDLE, _COMPONENT, _STAR = "#f", "#b", "#rc", "*"
_PUNCTUATION = (_FEATURE, _BUNDLE, _COMPONENT, "+", "-", _STAR)

# The first three stand where an item begins, and the last two where one has ended.
_PARENTHESIS, _BRACE, _NOTHING, _COMMA, _CLOSE = _STAR, _FEATURE, _BUNDLE, "+", "-"

_VARIABLES: list[Spelling] = [(_STAR,), (_FEATURE,), (_BUNDLE,)]
_VARIABLES += [(_COMPONENT, symbol) for symbol in _PUNCTUATION[:5]]
_SIGNS = SIGNS | {
    opposite + variable: (opposite or "+", *spelling)
    for variable, spelling in zip(VARIABLES, _VARIABLES, strict=True)
    for opposite in ("", "-")
}
_DIRECTIONS = {Direction.LEFT_TO_RIGHT: "+", Direction.RIGHT_TO_LEFT: "-"}
_SYLLABLE_EDGE, _TAG = (_PARENTHESIS, _COMPONENT), (_BRACE, _COMPONENT)
_POSITION, _NEW_SEGMENT, _CHANGED = _STAR, _FEATURE, _FEATURE
"""In a focus or a change, where no group can stand."""
_UNLESS, _IN = _BUNDLE, _FEATURE
"""After the direction."""
_MORE, _LAST = "+", "-"
"""A number is in unary. It stands for a position, a tag, or a node after a variable."""


class RuleAlphabet(Alphabet):
    def __init__(self, table: Table, reserved: int) -> None:
        punctuation: dict[Symbol, str] = {symbol: symbol for symbol in _PUNCTUATION}
        super().__init__(punctuation | build_feature_labels(table), reserved)
        self.nodes = [name for name, _ in table.nodes]


@lru_cache(maxsize=64)
def build_rule_alphabet(table: Table, reserved: int) -> RuleAlphabet:
    return RuleAlphabet(table, reserved)


def lay_out_rule(rule: Rule, alphabet: RuleAlphabet) -> list[Run]:
    """The tags of `rule` are numbers (see `mdlc.encoding.tag_numbers`)."""
    speller = _RuleSpeller(alphabet.nodes)
    body = [*speller.spell_side(rule.focus), _COMPONENT]
    if isinstance(rule.change, tuple) and rule.focus_length == len(rule.change) == 1:
        body += [_NEW_SEGMENT] * isinstance(rule.change[0], Bundle)
    body += [*speller.spell_side(rule.change), _COMPONENT]
    body += speller.spell_environment(rule.left, rule.right)
    tail: list[Symbol] = [_DIRECTIONS[rule.direction]] if rule.direction in _DIRECTIONS else []
    for left, right in rule.unless:
        tail += [_UNLESS, *speller.spell_environment(left, right)]
    if rule.required_tag is not None:
        tail += [_IN, *_spell_number(int(rule.required_tag))]
    return [
        Run(alphabet, body),
        Run(BIT, [int(rule.optional)]),
        Run(alphabet, [*tail, _COMPONENT]),
    ]


def lay_out_rules_end(alphabet: Alphabet) -> list[Run]:
    return [Run(alphabet, [_COMPONENT])]


def _spell_number(number: int) -> Spelling:
    return (*[_MORE] * (number - 1), _LAST)


class _RuleSpeller:
    def __init__(self, nodes: list[str]) -> None:
        self._nodes = nodes

    def spell_side(self, side: Side) -> Iterator[Symbol]:
        return self._spell_items((side,) if isinstance(side, Bundle) else side or ())

    def spell_environment(self, left: Pattern, right: Pattern) -> list[Symbol]:
        return [*self._spell_items(left), _COMPONENT, *self._spell_items(right), _COMPONENT]

    def _spell_items(self, items: Sequence[Item | Position]) -> Iterator[Symbol]:
        for index, item in enumerate(items):
            if index:
                yield _BUNDLE
            match item:
                case Bundle():
                    yield from self._spell_bundle(item)
                case Mark.SYLLABLE:
                    yield from _SYLLABLE_EDGE
                case Mark():
                    yield from WITHOUT_FEATURES[item]
                case Tag(name):
                    yield from (*_TAG, *_spell_number(int(name)))
                case Position(number, bundle):
                    yield from (_POSITION, *_spell_number(number))
                    yield from (_CHANGED, *self._spell_bundle(bundle)) if bundle.specs else ()
                case Star(bundle):
                    yield from (*self._spell_bundle(bundle), _STAR)
                case Maybe(inner):
                    yield from (_PARENTHESIS, *self._spell_enclosed(inner), _CLOSE)
                case OneOf(alternatives):
                    for number, inner in enumerate(alternatives):
                        yield from (_COMMA if number else _BRACE, *self._spell_enclosed(inner))
                    yield _CLOSE

    def _spell_enclosed(self, pattern: Pattern) -> list[Symbol]:
        return list(self._spell_items(pattern)) or [_NOTHING]

    def _spell_bundle(self, bundle: Bundle) -> Iterator[Symbol]:
        if not bundle.specs:
            yield from WITHOUT_FEATURES[bundle]
        for index, (sign, name) in enumerate(bundle.specs):
            yield from (*[_FEATURE] * bool(index), *_SIGNS[sign])
            if name in self._nodes:
                yield from _spell_number(self._nodes.index(name) + 1)
            else:
                yield get_feature_symbol(name)


def read_rules(source: SymbolReader, alphabet: RuleAlphabet) -> Rules:
    reader = _RuleReader(source, alphabet)
    rules = []
    # An insertion also begins with `#rc`; only the string's length tells it from the end.
    while reader.peek_symbol() != _COMPONENT or not source.is_exhausted:
        rules.append(reader.read_rule())
    return tuple(rules)


class _RuleReader(BundleReader):
    def __init__(self, source: SymbolReader, alphabet: RuleAlphabet) -> None:
        super().__init__(source, alphabet, _SIGNS)
        self._nodes = alphabet.nodes

    def _read_spec(self, sign: str) -> Spec:
        if self.peek_symbol() not in (_MORE, _LAST) or sign in CONSTANTS:
            return super()._read_spec(sign)
        return Spec(sign, self._nodes[self._read_number(len(self._nodes)) - 1])

    def _read_number(self, limit: float = inf) -> int:
        number = 1
        while self.skip_symbol(_MORE):
            number += 1
        self.expect_symbol(_LAST)
        if number > limit:
            raise DamageError(f"a rule has the number {number} where the limit is {limit}")
        return number

    def _has_more_values(self) -> bool:
        return self.skip_symbol(_FEATURE)

    def read_rule(self) -> Rule:
        focus = self._read_side(None)
        is_new_segment = self.skip_symbol(_NEW_SEGMENT)
        length = sum(item is not Mark.BOUNDARY for item in focus)
        change = [item for item in self._read_side(length) if item is not Mark.BOUNDARY]
        if length == len(change) == 1 and isinstance(change[0], Bundle) and not is_new_segment:
            change = [Position(1, change[0])]
        left, right = self._read_context(), self._read_context()
        optional = bool(self.source.read_symbol(BIT))
        direction = next(
            (way for way, symbol in _DIRECTIONS.items() if self.skip_symbol(symbol)),
            Direction.SIMULTANEOUS,
        )
        unless = []
        while self.skip_symbol(_UNLESS):
            unless.append(Environment(self._read_context(), self._read_context()))
        tag = str(self._read_number()) if self.skip_symbol(_IN) else None
        self.expect_symbol(_COMPONENT)
        sides = build_sides(focus, change)
        return Rule(
            *sides, left, right, optional, direction, unless=tuple(unless), required_tag=tag
        )

    def _read_side(self, focus_length: int | None) -> list[FocusItem]:
        """Read the change of a focus with `focus_length` segments, or for None a focus."""
        items: list[FocusItem] = []
        while self.skip_symbol(_BUNDLE) if items else self.peek_symbol() != _COMPONENT:
            if self.skip_symbol(_POSITION):
                earlier_count = sum(item is not Mark.BOUNDARY for item in items)
                number = self._read_number(earlier_count if focus_length is None else focus_length)
                items.append(
                    Position(number, self.read_bundle() if self.skip_symbol(_CHANGED) else Bundle())
                )
            elif focus_length is not None:
                items.append(self.read_bundle())
            elif isinstance(item := self.read_bundle_or_mark(), Bundle) or item is Mark.BOUNDARY:
                items.append(item)
            else:
                raise DamageError("an edge stands where a segment must")
        self.expect_symbol(_COMPONENT)
        return items

    def _read_context(self) -> Pattern:
        pattern = () if self.peek_symbol() == _COMPONENT else self._read_pattern(0)
        self.expect_symbol(_COMPONENT)
        return pattern

    def _read_pattern(self, depth: int) -> Pattern:
        items = [self._read_item(depth)]
        while self.skip_symbol(_BUNDLE):
            items.append(self._read_item(depth))
        return tuple(items)

    def _read_enclosed(self, depth: int) -> Pattern:
        return () if self.skip_symbol(_NOTHING) else self._read_pattern(increment_depth(depth))

    def _read_item(self, depth: int) -> Item:
        group: Item
        if self.skip_symbol(_PARENTHESIS):
            if self.skip_symbol(_COMPONENT):
                return Mark.SYLLABLE
            group = Maybe(self._read_enclosed(depth))
        elif self.skip_symbol(_BRACE):
            if self.skip_symbol(_COMPONENT):
                return Tag(str(self._read_number()))
            alternatives = [self._read_enclosed(depth)]
            while self.skip_symbol(_COMMA):
                alternatives.append(self._read_enclosed(depth))
            group = OneOf(tuple(alternatives))
        else:
            item = self.read_bundle_or_mark()
            return Star(item) if isinstance(item, Bundle) and self.skip_symbol(_STAR) else item
        self.expect_symbol(_CLOSE)
        return group
