"""The adaptive code of one rule: a walk down its structure, with a uniform choice at each node."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from itertools import count

from mdlc.encoding.coder import Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.bundles import MAX_DEPTH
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
from mdlc.model.natural_classes import (
    build_segment_change,
    find_implied_focus,
    get_major_values,
    get_segment_bundle,
    match_constants,
)
from mdlc.model.rule import (
    ChangeItem,
    Direction,
    Environment,
    FocusItem,
    Position,
    Rule,
    build_sides,
)
from mdlc.model.table import Table, iterate_rows

_Kind = Enum("_Kind", "substitution deletion insertion sequence")
_ItemKind = Enum("_ItemKind", "end bundle mark other")
_KINDS, _ITEM_KINDS = tuple(_Kind), tuple(_ItemKind)
_ANY = Bundle()


def code_rule(coder: Coder, table: Table, rule: Rule | None) -> Rule:
    """The layout function of a rule (see `mdlc.encoding.coder`). A decoder passes None."""
    return _RuleLayout(coder, table).code_rule(rule or Rule(None, None))


def _get_kind(rule: Rule) -> _Kind:
    if rule.has_sequence:
        return _Kind.sequence
    if rule.focus is None:
        return _Kind.insertion
    return _Kind.deletion if rule.change is None else _Kind.substitution


def _get_item_kind(item: Item | None) -> _ItemKind:
    match item:
        case None:
            return _ItemKind.end
        case Bundle():
            return _ItemKind.bundle
        case Mark.EDGE | Mark.BOUNDARY:
            return _ItemKind.mark
    return _ItemKind.other


def _label_bundle(bundle: Bundle) -> str:
    return f"[{' '.join(map(''.join, bundle.specs))}]"


def _get_or_none[Value](values: Sequence[Value], index: int) -> Value | None:
    return values[index] if index < len(values) else None


@lru_cache(maxsize=64)
def _list_rare_signs(table: Table) -> tuple[str, ...]:
    return ("α", "-α", "0") if any("0" in row for row in table.rows) else ("α", "-α")


class _RuleLayout:
    """The focus and the contexts come first, so that the change can refer to their values."""

    def __init__(self, coder: Coder, table: Table) -> None:
        self._coder = coder
        self._table = table
        self._seen_values: list[Spec] = []
        self._seen_variables: list[str] = []

    def code_rule(self, rule: Rule) -> Rule:
        kind = self._coder.code_item(_KINDS, _get_kind(rule))
        self._coder.annotate_section([kind.name])
        focus: list[FocusItem] = []
        if kind is _Kind.sequence:
            focus = self._code_focus_sequence(rule.focus_items)
        elif kind is not _Kind.insertion:
            focus = [self._code_class(self._widen_focus(rule))]
        left, right = self._code_environment(Environment(rule.left, rule.right))
        coded = self._code_modifiers(rule, Rule(None, None, left, right))
        self._coder.annotate_section(["->"])
        change: list[ChangeItem] = []
        bundle = rule.change if isinstance(rule.change, Bundle) else _ANY
        if kind is _Kind.sequence:
            change = self._code_change_sequence(rule.change_items, focus)
        elif kind is _Kind.insertion:
            change = [self._code_change(bundle, None)]
        elif kind is _Kind.substitution and isinstance(focus[0], Bundle):
            bundle = self._code_change(bundle, focus[0])
            focus, change = [self._code_narrowing(focus[0], bundle, rule)], [Position(1, bundle)]
        coded_focus, coded_change = build_sides(focus, change)
        return replace(coded, focus=coded_focus, change=coded_change)

    def _widen_focus(self, rule: Rule) -> Bundle:
        """Return C or V in place of a focus that they imply with the change; else the focus."""
        if isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle):
            for major in get_major_values(self._table) if len(rule.focus.specs) == 1 else ():
                if find_implied_focus(self._table, major, rule.change) == rule.focus:
                    return Bundle((major,))
        return rule.focus if isinstance(rule.focus, Bundle) else _ANY

    def _code_narrowing(self, focus: Bundle, change: Bundle, rule: Rule) -> Bundle:
        """Where C or V has blocked segments, a flag replaces it by the class that it implies."""
        is_major = len(focus.specs) == 1 and focus.specs[0] in get_major_values(self._table)
        implied = find_implied_focus(self._table, focus.specs[0], change) if is_major else None
        if implied is not None and self._coder.code_flag(rule.focus == implied):
            return self._build_bundle(list(implied.specs))
        return focus

    def _code_modifiers(self, rule: Rule, coded: Rule) -> Rule:
        """One flag says that there are none; the next, that there is only a direction."""
        coder = self._coder
        has_others = rule.optional or bool(rule.unless) or rule.required_tag is not None
        if not coder.code_flag(has_others or rule.direction is not Direction.SIMULTANEOUS):
            return coded
        has_others = coder.code_flag(has_others)
        directions = list(Direction)[0 if has_others else 1 :]
        coded = replace(coded, direction=coder.code_item(directions, rule.direction))
        coder.annotate_section([coded.direction.value])
        if not has_others:
            return coded
        is_optional = coder.code_flag(rule.optional)
        coder.annotate_section(["optional"] * is_optional)
        unless: list[Environment] = []
        while coder.code_flag(len(unless) < len(rule.unless)):
            coder.annotate_section(["unless"])
            environment = _get_or_none(rule.unless, len(unless)) or Environment()
            unless.append(self._code_environment(environment))
        has_tag = coder.code_flag(rule.required_tag is not None)
        tag = self._code_tag(rule.required_tag or "") if has_tag else None
        return replace(coded, optional=is_optional, unless=tuple(unless), required_tag=tag)

    def _code_environment(self, environment: Environment) -> Environment:
        self._coder.annotate_section(["/"])
        left = self._code_pattern(environment.left, 0)
        self._coder.annotate_section(["_"])
        return Environment(left, self._code_pattern(environment.right, 0))

    def _code_pattern(self, pattern: Pattern, depth: int) -> Pattern:
        if depth > MAX_DEPTH:
            raise DamageError(f"brackets are nested more than {MAX_DEPTH} deep")
        items: list[Item] = []
        while True:
            item = _get_or_none(pattern, len(items))
            match self._coder.code_item(_ITEM_KINDS, _get_item_kind(item)):
                case _ItemKind.end:
                    return tuple(items)
                case _ItemKind.bundle:
                    items.append(self._code_class(item if isinstance(item, Bundle) else _ANY))
                case _ItemKind.mark:
                    items.append(self._code_mark((Mark.EDGE, Mark.BOUNDARY), item))
                case _ItemKind.other:
                    items.append(self._code_other_item(item, depth + 1))

    def _code_mark(self, marks: Sequence[Mark | type[Tag]], item: Item | None) -> Mark | Tag:
        mark = self._coder.code_item(marks, item if isinstance(item, Mark) else Tag)
        if not isinstance(mark, Mark):
            return Tag(self._code_tag(item.name if isinstance(item, Tag) else ""))
        self._coder.annotate_section([mark.value])
        return mark

    def _code_tag(self, name: str) -> str:
        """`name` is a number from `mdlc.encoding.tag_numbers.number_tags`."""
        number = self._coder.code_gamma(int(name or 1))
        self._coder.annotate_section([f"<{number}>"])
        return str(number)

    def _code_other_item(self, item: Item | None, depth: int) -> Item:
        """Code any item but a class, `#` and `+`."""
        is_star = self._coder.code_flag(isinstance(item, Star))
        kind = Star if is_star else self._coder.code_item((Mark, Maybe, OneOf), type(item))
        if kind is Mark:
            return self._code_mark((Mark.SYLLABLE, Tag), item)
        if kind is Star:
            star = Star(self._code_class(item.bundle if isinstance(item, Star) else _ANY))
            self._coder.annotate_section(["*"])
            return star
        self._coder.annotate_section(["(" if kind is Maybe else "{"])
        if kind is Maybe:
            maybe = Maybe(self._code_pattern(item.items if isinstance(item, Maybe) else (), depth))
            self._coder.annotate_section([")"])
            return maybe
        given = item.alternatives if isinstance(item, OneOf) else ()
        alternatives: list[Pattern] = []
        while not alternatives or self._coder.code_flag(len(alternatives) < len(given)):
            self._coder.annotate_section([","] * bool(alternatives))
            pattern = _get_or_none(given, len(alternatives)) or ()
            alternatives.append(self._code_pattern(pattern, depth))
        self._coder.annotate_section(["}"])
        return OneOf(tuple(alternatives))

    def _code_class(self, bundle: Bundle) -> Bundle:
        """A class is one segment, or a vowel, a consonant or anything, with further values."""
        table, majors = self._table, get_major_values(self._table)
        row = self._find_segment(bundle, None)
        major = next((value for value in majors if value in bundle.specs), None)
        if len(bundle.specs) == 1 and major:
            row = None
        head = majors.index(major) if major else 2
        head = self._coder.code_uniform(4, head if row is None else 3)
        if head == 3:
            return get_segment_bundle(table, self._code_segment(row))
        given, values = list(bundle.specs), list[Spec]()
        index = given.index(major) if major else len(given)
        del given[index : index + 1]
        # `[]` is one more alternative beside the features that a first value can have.
        weight = 1 if head < len(majors) else len(table.features)
        while self._coder.code_flag(len(values) < len(given), 1, 1 if values else weight):
            values.append(self._code_value(_get_or_none(given, len(values))))
        self._seen_values += [value for value in values if value not in self._seen_values]
        if head < len(majors):
            values.insert(self._coder.code_uniform(len(values) + 1, index), majors[head])
        return self._build_bundle(values)

    def _code_change(self, bundle: Bundle, focus: Bundle | None) -> Bundle:
        """A change is a segment, or values, each of them new or a repeat of an earlier one."""
        coder, table = self._coder, self._table
        row = self._find_segment(bundle, focus)
        is_repeat = len(bundle.specs) == 1 and bundle.specs[0] in self._seen_values
        if coder.code_flag(row is not None and not is_repeat):
            row = self._code_segment(row)
            if focus is None:
                return get_segment_bundle(table, row)
            return build_segment_change(table, focus, row)
        values: list[Spec] = []
        while coder.code_flag(len(values) < len(bundle.specs)):
            value = _get_or_none(bundle.specs, len(values))
            if self._seen_values and coder.code_flag(value in self._seen_values):
                values.append(coder.code_item(self._seen_values, value))
            else:
                values.append(self._code_value(value))
        return self._build_bundle(values)

    def _find_segment(self, bundle: Bundle, focus: Bundle | None) -> int | None:
        """Return the row whose name, as a class or as a change of `focus`, reads as `bundle`."""
        table, values = self._table, bundle.specs
        if not values or any(spec.variable for spec in values):
            return None
        segments = match_constants(table, bundle)
        if focus is None:
            row = segments.bit_length() - 1
            is_segment = segments.bit_count() == 1
            return row if is_segment and get_segment_bundle(table, row) == bundle else None
        for row in iterate_rows(segments):
            if build_segment_change(table, focus, row) == bundle:
                return row
        return None

    def _code_segment(self, row: int | None) -> int:
        row = self._coder.code_uniform(len(self._table.segments), row or 0)
        self._coder.annotate_section([self._table.segments[row]])
        return row

    def _code_value(self, value: Spec | None) -> Spec:
        coder, table = self._coder, self._table
        sign, feature = value or (None, None)
        kind = coder.code_item(("+", "-", "rare"), sign if sign in ("+", "-") else "rare")
        if kind == "rare":
            rare_sign = sign if sign is None or sign in CONSTANTS else sign[:-1] + "α"
            kind = coder.code_item(_list_rare_signs(table), rare_sign)
        if kind in CONSTANTS:
            return Spec(kind, coder.code_item(table.features, feature))
        variable = self._code_variable(value.variable if value else None)
        names = (*table.features, *(name for name, _ in table.nodes))
        earlier = next((s.feature for s in self._seen_values if s.variable == variable), None)
        if earlier is not None and coder.code_flag(feature == earlier):
            return Spec(kind[:-1] + variable, earlier)
        return Spec(kind[:-1] + variable, coder.code_item(names, feature))

    def _code_variable(self, variable: str | None) -> str:
        """Code one of the variables so far, or else the first unused one, or else another."""
        seen = self._seen_variables
        unused = [name for name in VARIABLES if name not in seen]
        if seen and (not unused or self._coder.code_flag(variable in seen)):
            return self._coder.code_item(seen, variable)
        is_first = len(unused) == 1 or self._coder.code_flag(variable == unused[0])
        seen.append(unused[0] if is_first else self._coder.code_item(unused[1:], variable))
        return seen[-1]

    def _build_bundle(self, values: list[Spec]) -> Bundle:
        bundle = Bundle(tuple(values))
        self._coder.annotate_section(map(_label_bundle, [bundle]))
        return bundle

    def _code_focus_sequence(self, given: Sequence[FocusItem]) -> list[FocusItem]:
        items: list[FocusItem] = []
        while self._coder.code_flag(len(items) < len(given)):
            item = _get_or_none(given, len(items))
            segment_count = sum(other is not Mark.BOUNDARY for other in items)
            if not items or self._coder.code_flag(isinstance(item, Bundle)):
                items.append(self._code_class(item if isinstance(item, Bundle) else _ANY))
            elif self._coder.code_flag(item is Mark.BOUNDARY):
                self._coder.annotate_section(["+"])
                items.append(Mark.BOUNDARY)
            else:
                index = item.number - 1 if isinstance(item, Position) else 0
                items.append(Position(1 + self._coder.code_uniform(segment_count, index)))
                self._coder.annotate_section([str(index + 1)])
        return items

    def _code_change_sequence(
        self, given: Sequence[ChangeItem], focus: Sequence[FocusItem]
    ) -> list[ChangeItem]:
        coder = self._coder
        sources = [item for item in focus if item is not Mark.BOUNDARY]
        items: list[ChangeItem] = []
        for index in count():
            if not coder.code_flag(index < len(given)):
                break
            item = _get_or_none(given, index) or _ANY
            number = item.number if isinstance(item, Position) else 0
            bundle = item.bundle if isinstance(item, Position) else item
            if number := coder.code_uniform(len(sources) + 1, number):
                coder.annotate_section([str(number)])
                source = sources[number - 1]
                if coder.code_flag(bool(bundle.specs)):
                    bundle = self._code_change(
                        bundle, source if isinstance(source, Bundle) else _ANY
                    )
                items.append(Position(number, bundle))
            else:
                items.append(self._code_change(bundle, None))
        return items
