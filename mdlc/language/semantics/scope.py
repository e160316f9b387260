"""What names mean in bundles and patterns: features, classes and segments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.semantics.changes import reject_identical_segments
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import (
    DASHES,
    NOTHING,
    NULL_SIGNS,
    QUOTES,
    TAGS,
    VARIABLE_NAMES,
    get_name,
    quote_if_needed,
    read_tags,
)
from mdlc.model.bundle import VARIABLES, Bundle, Item, Mark, Maybe, OneOf, Pattern, Spec, Star, Tag
from mdlc.model.constraint import build_placeholder
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.natural_classes import name_segment
from mdlc.model.table import Table, iterate_rows
from mdlc.text.hints import find_nearest_name, format_names, suggest_name

_GREEK = dict(zip(VARIABLE_NAMES, VARIABLES, strict=True))


def normalize_sign(text: str) -> str:
    """A sign or variable, in the model's one spelling."""
    rest = text.lstrip(DASHES)
    return "-" * (rest != text) + _GREEK.get(rest, rest)


def _resembles_segments(name: str) -> bool:
    """Whether an unknown name is more likely a symbol or two than the name of a class."""
    return len(name) <= 3 and not name[:1].isupper()


@dataclass(frozen=True)
class Scope:
    table: Table
    uncut: Table
    """The table with every feature and segment that `keep` took away."""
    classes: Mapping[str, Bundle] = field(default_factory=dict)
    """An imported class may name features of the uncut table."""
    parameters: frozenset[str] = frozenset()
    in_rule: bool = False
    """Only a rule may name tags, and only a rule or an onset may name nodes."""
    in_onset: bool = False

    def resolve_feature(self, node: Node) -> str:
        name = get_name(node)
        if name in self.table.column or name in self.parameters:
            return name
        if name in dict(self.table.nodes):
            raise node.error(
                f"`{name}` is a node, not a feature",
                f"a rule can copy or compare it with a variable, as in `[α{name}]`",
            )
        if name in self.uncut.column:
            raise node.error(f"feature `{name}` is not kept", "add it to `keep features`")
        if (
            re.search(f".[{DASHES}].", name)
            and re.split(f"[{DASHES}]", name)[0] in self.table.column
        ):
            raise node.error(f"unknown feature `{name}`", "put a space between two values")
        raise node.error(f"unknown feature `{name}`", suggest_name(name, self.table.features))

    def resolve_bundle(self, node: Node) -> Bundle:
        """The meaning of a written bundle, a class, a segment or a parameter."""
        if node.kind == "bundle":
            return Bundle(tuple(self._resolve_spec(*spec.children) for spec in node.children))
        name = get_name(node)
        if name in self.parameters:
            return build_placeholder(name)
        if (segment := self.get_segment(node)) is not None:
            reject_identical_segments(self.table, self.table.row[segment], node.span)
            return name_segment(self.table, self.table.row[segment])
        if name in self.classes:
            return self.resolve_class(name, node.span)
        raise self._build_unknown_name_error(node, name)

    def get_segment(self, node: Node) -> str | None:
        """Return the table's spelling of the segment that `node` names, if it names one."""
        if node.kind != "NAME" or (name := get_name(node)) in self.classes.keys() - self.table.row:
            return None
        return name if name in self.table.row else get_segmenter(self.table).get_segment(name)

    def _resolve_spec(self, sign_node: Node, feature: Node) -> Spec:
        sign, name = normalize_sign(sign_node.text), get_name(feature)
        allows_nodes = (self.in_rule or self.in_onset) and sign[-1] in VARIABLES
        is_node = allows_nodes and name in dict(self.table.nodes)
        return Spec(sign, name if is_node else self.resolve_feature(feature))

    def resolve_tag(self, node: Node) -> Tag:
        if not self.in_rule:
            raise node.error("only a rule can name a tag", "delete it")
        if not re.fullmatch(TAGS, node.text) or len(tags := read_tags(node.text)) > 1:
            raise node.error(
                "a rule names one tag at a time", "for either of two, write `{<dual>, <plural>}`"
            )
        return Tag(tags[0])

    def resolve_class(self, name: str, span: Span | None) -> Bundle:
        """A class whose features are cut lives on if the others pick out the same segments."""
        table, uncut, bundle = self.table, self.uncut, self.classes[name]
        cut = [spec.feature for spec in bundle.specs if spec.feature not in table.column]
        if not cut:
            return bundle
        members = {uncut.segments[row] for row in iterate_rows(uncut.matching(bundle))}
        segments = sum(1 << row for name, row in table.row.items() if name in members)
        if segments and table.matching(same := table.smallest_bundle(segments)) == segments:
            return replace(same, name=bundle.name)
        raise MdlError(
            f"class `{bundle.name}` needs {format_names(cut)}, which is not kept",
            span,
            "add it to `keep features`",
        )

    def _build_unknown_name_error(self, node: Node, name: str) -> MdlError:
        if name in self.uncut.row:
            return node.error(f"segment `{name}` is not kept", "add it to `keep segments`")
        hint = self._describe_cause(node, name)
        if not hint and _resembles_segments(name):
            try:
                get_segmenter(self.table).split(name, node.span)
            except MdlError as error:
                return error
        define = f"define it, as in `class {quote_if_needed(name)} = [+{self.table.features[0]}]`"
        return node.error(f"unknown class or segment `{name}`", hint or define)

    def _describe_cause(self, node: Node, name: str) -> str:
        if name in self.table.column:
            return f"`{name}` is a feature: write `[+{name}]` or `[-{name}]`"
        if name in NULL_SIGNS:
            return "for nothing, write `0` or `∅`"
        if name.endswith(("0", "₀")) and self.is_defined(name[:-1]):
            return f"for any number of them, write `{name[:-1]}*`"
        if name.isascii() and name.isdigit() and self.in_rule:
            return "a position stands only in the focus or the change; extend the focus to it"
        if name.startswith("<"):
            return 'a tag is written `<plural>`, or `<"first person">` if it has spaces'
        if name.endswith(";"):
            return "a line needs no `;` at its end"
        if nearest := self._find_intended_name(name):
            return f"did you mean `{nearest}`?"
        if node.source.text.endswith(" # ", 0, node.start) and not _resembles_segments(name):
            return "`#` is the edge of a word; a comment starts with `//`"
        if parts := self._split_name(name):
            return f"for a sequence, write `{' '.join(map(quote_if_needed, parts))}`"
        return ""

    def _find_intended_name(self, name: str) -> str | None:
        options = ("optional", "left-to-right", "right-to-left")
        known = [*self.classes, *self.parameters, *options]
        return None if _resembles_segments(name) else find_nearest_name(name, known)

    def is_defined(self, name: str) -> bool:
        if name in self.table.row or name in self.classes or name in self.parameters:
            return True
        return get_segmenter(self.table).is_segment(name)

    def _split_name(self, name: str) -> list[str]:
        """The segments or one-letter classes that an unknown name runs together, if it does."""
        if form := get_segmenter(self.table).split_all([name])[0]:
            return self.table.symbols(form)
        return list(name) if all(map(self.is_defined, name)) else []

    def resolve_single(self, pattern: Node, role: str) -> Node | None:
        """The one bundle, class or segment of a pattern; None for `0`."""
        first = pattern.children[0]
        name = get_name(first) if first.kind == "NAME" and first.text not in NOTHING else ""
        for item in pattern.all("NAME"):
            self.check_side_item(item, role)
        unknown = name and not (self.is_defined(name) or name in self.table.column)
        if (
            unknown
            and not self._find_intended_name(name)
            and len(parts := self._split_name(name)) > 1
        ):
            raise first.error(
                f"{role} is one segment, but `{name}` is {format_names(parts)}",
                f"name one of them, or give `{name}` a row in the feature table",
            )
        if len(pattern.children) > 1:
            for item in pattern.all("NAME"):
                if item.text not in NOTHING:
                    self.resolve_bundle(item)
            raise pattern.error(
                f"{role} is one segment, but here are {len(pattern.children)}",
                "write one bundle, class or segment",
            )
        self.check_side_item(first, role)
        return None if first.text in NOTHING else first

    def check_side_item(self, node: Node, role: str) -> None:
        """Raise unless `node` is a name or a bundle; `role` is the side of the arrow it is on."""
        if node.kind == "NAME" and not node.text.strip("_"):
            raise node.error(f"`_` cannot stand in {role}", "put `/` before the context")
        if node.kind == "one_of":
            raise node.error(f"{role} cannot hold braces", f"name them: `class X = {node.text}`")
        is_edge = node.text == Mark.SYLLABLE.value and not self.is_defined(node.text)
        if is_edge or node.kind not in ("NAME", "bundle"):
            raise node.error(
                f"`{node.text}` cannot be {role}", "write a bundle, a class, a segment or `0`"
            )

    def resolve_pattern(self, node: Node) -> Pattern:
        return self._resolve_items(list(self._separate_items(node.children)))

    def resolve_context(self, node: Node | None) -> tuple[Pattern, Pattern]:
        """The two sides of `/ X _ Y`."""
        return self.split_context(node.children[0].children, node) if node else ((), ())

    def split_context(self, nodes: Sequence[Node], node: Node) -> tuple[Pattern, Pattern]:
        """Return the two sides of the items `X _ Y`, which belong to `node`."""
        items = list(self._separate_items(nodes))
        sites = [index for index, item in enumerate(items) if item.kind == "SITE"]
        if len(sites) > 1:
            raise items[sites[1]].error(
                "a second `_` in one context", "write one rule for each context"
            )
        left, right = (items[: sites[0]], items[sites[0] + 1 :]) if sites else (items, [])
        sides = self._resolve_items(left), self._resolve_items(right)
        if not sites:
            raise node.error("this context has no `_`", "put `_` where the change happens")
        return sides

    def _separate_items(self, items: Sequence[Node]) -> Iterator[Node]:
        """Yield `items`, with each `_` or `.` that is no part of a name as an item of its own."""
        for item in items:
            word = item.children[0] if item.kind == "star" else item
            if word.kind != "NAME" or word.text[0] in QUOTES:
                yield item
                continue
            *parts, last = (
                piece
                for part in self._split_sites(word)
                for between_edges in self._split_edges(part)
                for piece in self._split_sites(between_edges)
            )
            yield from parts
            yield last if word is item else replace(item, start=last.start, children=(last,))

    def _split_sites(self, word: Node) -> list[Node]:
        return _split_word(word, "_", "SITE") if self._holds_site(word) else [word]

    def _split_edges(self, word: Node) -> list[Node]:
        """Where the table has a segment `.`, a syllable edge is `..`."""
        if "." not in word.text or self.is_defined(get_name(word)):
            return [word]
        return _split_word(word, ".", "MARK")

    def _holds_site(self, word: Node) -> bool:
        name = get_name(word)
        if not name.strip("_"):
            return True
        if "_" not in name or self.is_defined(name):
            return False
        parts = name.split("_")
        return "_" in (name[0], name[-1]) or any(self.is_defined(p) or len(p) == 1 for p in parts)

    def _resolve_items(self, nodes: list[Node]) -> Pattern:
        return tuple(self._resolve_item(node) for node in nodes if node.text not in NOTHING)

    def _resolve_item(self, node: Node) -> Item:
        match node.kind:
            case "MARK":
                return Mark(node.text[0])
            case "TAG":
                return self.resolve_tag(node)
            case "maybe":
                return Maybe(self.resolve_pattern(node.children[0]))
            case "one_of":
                return OneOf(tuple(map(self.resolve_pattern, node.children)))
            case "SITE":
                raise node.error(
                    "`_` cannot stand here", "it stands once in a context, outside any brackets"
                )
            case "star":
                inner = node.children[0]
                if inner.kind not in ("NAME", "bundle") or inner.text in NOTHING:
                    raise node.error(
                        f"`{inner.text}` cannot take a star",
                        "a star follows one bundle, class or segment",
                    )
                return Star(self.resolve_bundle(inner))
        return self.resolve_bundle(node)


def _split_word(word: Node, separator: str, kind: str) -> list[Node]:
    """Return the names in `word` and, as nodes of `kind`, the runs of `separator` between them."""
    matches = re.finditer(f"([{separator}]+)|[^{separator}]+", word.text)
    return [word.part(kind if match[1] else "NAME", *match.span()) for match in matches]


def collect_variables(node: Node) -> list[Node]:
    """The signs under a node that are variables."""
    signs = (sign for sign in node.walk() if sign.kind == "SIGN")
    return [sign for sign in signs if normalize_sign(sign.text)[-1] in VARIABLES]
