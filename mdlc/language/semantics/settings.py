"""`metric`, `search` and `gen`."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple, get_args

from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import QUOTES
from mdlc.model.constraint import Gen
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Bits, Metric, Part, Search, StrategyName
from mdlc.text.hints import format_names, suggest_name


class Number(NamedTuple):
    description: str
    allows: Callable[[Any], bool]
    whole: bool = False


def _build_integer_range(minimum: int, maximum: int) -> Number:
    return Number(
        f"a whole number from {minimum} to {maximum:,}", lambda n: minimum <= n <= maximum, True
    )


_WEIGHT = Number("a number from 0 to 1,000,000,000", lambda n: 0 <= n <= 1e9)
_POSITIVE = Number("a number above 0", lambda n: 0 < n < math.inf)

_SETTINGS: dict[str, dict[str, Number | tuple[str, ...]]] = {
    "metric": {
        "lexicon": _WEIGHT,
        "phonology": _WEIGHT,
        "data": Number("a number above 0, up to 1,000,000,000", lambda n: 0 < n <= 1e9),
        "bits": get_args(Bits),
        "reserved": _build_integer_range(0, 10**6),
        "suffixes": ("charged", "free"),
    },
    "search": {
        "strategy": get_args(StrategyName),
        "seed": Number("a whole number, 0 or more", lambda n: n >= 0, True),
        "time": Number("a number of seconds above 0", _POSITIVE.allows),
        "steps": _build_integer_range(0, 10**18),
        "jobs": _build_integer_range(1, 10**4),
        "fixed": get_args(Part),
        "states": _build_integer_range(1, 10**6),
        "temperature": _POSITIVE,
        "cooling": Number("a number between 0 and 1", lambda n: 0 < n < 1),
        "threshold": _POSITIVE,
        "cutoff": _build_integer_range(1, 10**18),
        "removal_weight": _build_integer_range(1, 100),
        "islands": _build_integer_range(1, 10**4),
        "population": _build_integer_range(2, 10**5),
        "generations": _build_integer_range(1, 10**18),
        "migration_interval": _build_integer_range(1, 10**18),
        "merge_rate": Number("a number from 0 to 1", lambda n: 0 <= n <= 1),
    },
}
_ONLY_FLAGS = ("output", "scheduler", "checkpoint", "resume", "history", "column", "json")


def resolve_metric(blocks: list[Node]) -> Metric:
    return Metric(**_collect_values(blocks))


def resolve_search(blocks: list[Node]) -> Search:
    return Search(**_collect_values(blocks))


def check_search(search: Search) -> None:
    """Hold options that come from flags or from Python to the limits of a `search` block."""
    for name, kind in _SETTINGS["search"].items():
        given = getattr(search, name)
        for value in given if isinstance(given, frozenset) else [] if given is None else [given]:
            if not _is_allowed(value, kind):
                raise MdlError(
                    f"`{name}` cannot be `{value}`", hint=f"give {_describe_expected(kind)}"
                )


def _is_allowed(value: object, kind: Number | tuple[str, ...]) -> bool:
    if not isinstance(kind, Number):
        return value in kind
    if not isinstance(value, Real) or (kind.whole and not isinstance(value, Integral)):
        return False
    return kind.allows(value)


def _describe_expected(kind: Number | tuple[str, ...]) -> str:
    return kind.description if isinstance(kind, Number) else format_names(kind, "or")


def resolve_gen(block: Node) -> Gen:
    edits = dict.fromkeys(("insert", "delete", "substitute"), False)
    for setting in block.children:
        if "=" in setting.text:
            raise setting.error("`gen` is a list, not settings", "write `gen { insert, delete }`")
        for word in setting.children:
            edits[_match_choice(word, tuple(edits), "edit")] = True
    return Gen(**edits)


def _collect_values(blocks: list[Node]) -> dict[str, Any]:
    """A file's settings override, one by one, those of the files that it imports."""
    values: dict[str, Any] = {}
    definitions: dict[str, Node] = {}
    for block in blocks:
        for key, given in _read_pairs(block):
            kind = _get_kind(key, block.kind)
            if key.text in definitions and definitions[key.text].source is key.source:
                raise key.error(f"`{key.text}` is set twice", "delete one")
            definitions[key.text] = key
            values[key.text] = _read_value(key, given, kind)
    return values


def _read_pairs(block: Node) -> list[tuple[Node, list[Node]]]:
    """Each name with its values; commas may stand between the values of `fixed`."""
    pairs: list[tuple[Node, list[Node]]] = []
    for setting in block.children:
        key, *given = setting.children
        if "=" in setting.text:
            pairs.append((key, given))
        elif pairs and pairs[-1][0].text == "fixed" and key.text not in _SETTINGS[block.kind]:
            pairs[-1][1].extend(setting.children)
        elif key.text.isdigit():
            raise key.error("a comma inside a number", "write `1.5` or `1500`")
        else:
            name = key.text.partition(":")[0]
            raise setting.error(f"`{name}` needs `=` and a value", f"write `{name} = …`")
    return pairs


def _get_kind(key: Node, block: str) -> Number | tuple[str, ...]:
    if key.text in _SETTINGS[block]:
        return _SETTINGS[block][key.text]
    hint = suggest_name(key.text, _SETTINGS[block])
    if other := next((name for name in _SETTINGS if key.text in _SETTINGS[name]), None):
        hint = f"it belongs in `{other} {{ … }}`"
    elif key.text in _ONLY_FLAGS:
        hint = f"give it on the command line, as `--{key.text}`"
    raise key.error(f"`{block}` has no setting `{key.text}`", hint)


def _read_value(key: Node, given: list[Node], kind: Number | tuple[str, ...]) -> object:
    expected = _describe_expected(kind)
    if key.text == "fixed" and not isinstance(kind, Number):
        return frozenset(_match_choice(word, kind, "part") for word in given)
    if len(given) != 1:
        location = given[1] if given else key
        raise location.error(f"`{key.text}` takes one value", f"give {expected}")
    if not isinstance(kind, Number):
        return _match_choice(given[0], kind, f"value of `{key.text}`:")
    number = _parse_number(given[0].text)
    if not _is_allowed(number, kind):
        raise given[0].error(f"`{key.text}` cannot be `{given[0].text}`", f"give {expected}")
    return number


def _parse_number(text: str) -> float | None:
    try:
        number = int(text) if text.isdecimal() else float(text)
    except ValueError:
        return None
    return int(number) if abs(number) < 1e15 and number == int(number) else number


def _match_choice(word: Node, choices: tuple[str, ...], what: str) -> str:
    text = word.text.strip(QUOTES)
    if text not in choices:
        raise word.error(f"unknown {what} `{text}`", suggest_name(text, choices))
    return text
